"""Explicit distributions over matrices: MaxEnt and log-linear."""
