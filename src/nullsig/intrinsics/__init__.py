"""Machine operations that Numba has no name for. LLVM lowers each to what the CPU has."""
