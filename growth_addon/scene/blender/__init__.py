"""Glue to Blender's API. Nothing here knows about growth."""
