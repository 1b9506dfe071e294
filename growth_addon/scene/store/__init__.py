"""What Growth stores in a .blend file: records, settings, modifier inputs and keys."""
