"""Step 4: the table from which the growth plays, and the keys and bones that follow it."""
