"""The growth outside its nodes: shape keys, morph files and engine shaders."""
