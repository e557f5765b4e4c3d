"""The public functions: each reads its input, calls the mathematics and returns tables."""
