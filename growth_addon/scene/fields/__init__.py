"""Many growing instances of a few plants, on a ground or in the artist's own node tree."""
