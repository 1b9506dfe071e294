"""What the buttons do to a plant: grow it, animate it, mark it and take the growth away."""
