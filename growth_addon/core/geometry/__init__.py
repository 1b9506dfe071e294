"""Arrays, graphs and surfaces: the tools that every step is written in."""
