"""A matrix with its labels, and what a null model keeps of it."""
