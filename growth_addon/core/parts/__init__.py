"""Step 2: what each piece of the plant is, and what carries it."""
