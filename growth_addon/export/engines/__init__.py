"""A static mesh and a picture of its motion, with a shader that plays them in a game engine."""
