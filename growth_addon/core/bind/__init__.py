"""Step 3: each vertex's place on the skeleton."""
