"""Read what a scene shows, and what the artist has marked on it, as arrays for `core`."""
