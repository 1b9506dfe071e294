"""A bound plant: storing its binding, noticing edits, reading its motion, and older formats."""
