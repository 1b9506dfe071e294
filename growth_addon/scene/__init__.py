"""Blender data in and out."""
