"""Step 1: a curve skeleton through the inside of a surface."""
