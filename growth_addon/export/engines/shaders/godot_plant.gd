# SPDX-License-Identifier: MIT
# Properties that steer every surface of the plant. Each instance of the scene has its own.
@tool
extends Node3D

@export_range(0.0, 1.0) var progress := 1.0:
	set(value):
		progress = value
		_show()
## At 1 the wind is as it was exported.
@export_range(0.0, 2.0) var wind := 1.0:
	set(value):
		wind = value
		_show()
## The wind's time. Below zero it follows the engine's clock.
@export var seconds := -1.0:
	set(value):
		seconds = value
		_show()


func _ready() -> void:
	_show()


## Show many copies in place of the one, with a draw call for each material. A copy grows while
## progress goes from its start through its duration.
func make_instances(transforms: Array, starts := [], durations := []) -> MultiMesh:
	var plant := _plants()[0]
	var many := MultiMesh.new()
	many.transform_format = MultiMesh.TRANSFORM_3D
	many.use_colors = true
	many.use_custom_data = true
	many.mesh = plant.mesh.duplicate()
	for surface in plant.mesh.get_surface_count():
		many.mesh.surface_set_material(surface, plant.get_surface_override_material(surface))
	many.instance_count = transforms.size()
	for index in transforms.size():
		var start: float = starts[index] if starts else 0.0
		var duration: float = durations[index] if durations else 1.0
		many.set_instance_transform(index, transforms[index])
		many.set_instance_color(index, Color.WHITE)
		many.set_instance_custom_data(index, Color(start, 1.0 - duration, fmod(index * 0.618, 1.0), 0.0))
	for each in _plants():
		each.visible = false
	var shown := MultiMeshInstance3D.new()
	shown.multimesh = many
	add_child(shown)
	return many


## Give one copy a progress of its own, for as long as the node's is 1; and seconds of wind.
func set_growth_at(many: MultiMesh, index: int, own_progress: float, phase := 0.0) -> void:
	many.set_instance_custom_data(index, Color(1.0 - own_progress, 0.0, phase, 0.0))


func _plants() -> Array[Node]:
	return find_children("*", "MeshInstance3D").filter(
		func(each: MeshInstance3D) -> bool: return each.get_surface_override_material(0) != null
	)


func _show() -> void:
	for plant: MeshInstance3D in _plants():
		for surface in plant.get_surface_override_material_count():
			var material := plant.get_surface_override_material(surface) as ShaderMaterial
			for parameter in ["progress", "wind", "seconds"] if material else []:
				material.set_shader_parameter(parameter, get(parameter))
