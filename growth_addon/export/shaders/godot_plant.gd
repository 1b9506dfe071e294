# SPDX-License-Identifier: MIT
# One property that grows every surface of the plant. Each instance has its own.
@tool
extends Node3D

@export_range(0.0, 1.0) var progress := 1.0:
	set(value):
		progress = value
		_show()


func _ready() -> void:
	_show()


func _show() -> void:
	for plant: MeshInstance3D in find_children("*", "MeshInstance3D"):
		for surface in plant.get_surface_override_material_count():
			var material := plant.get_surface_override_material(surface) as ShaderMaterial
			if material:
				material.set_shader_parameter("progress", progress)
