"""The node groups and modifiers that play the growth."""
