"""What Growth stores in a .blend file, and how older formats are read."""
