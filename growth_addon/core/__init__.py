"""The method itself, on numpy alone: arrays in, arrays out."""
