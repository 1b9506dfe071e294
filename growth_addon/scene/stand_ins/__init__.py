"""Objects that play for others which cannot hold the growth themselves."""
