# SPDX-License-Identifier: MIT
# Attach this to a Node3D. It reads the .field.json beside it, and shows that field.
@tool
extends Node3D

@export_range(0.0, 1.0) var progress := 1.0:
	set(value):
		progress = value
		for plant in _plants:
			plant.progress = value

var _plants: Array[Node] = []


func _ready() -> void:
	var path: String = get_script().resource_path
	for entry: Dictionary in load(path.get_basename() + ".json").data.plants:
		var plant: Node = load(path.get_base_dir().path_join(entry.model)).instantiate()
		add_child(plant)
		plant.make_instances(entry.transforms.map(_transform), entry.starts, entry.durations)
		plant.progress = progress
		_plants.append(plant)


func _transform(numbers: Array) -> Transform3D:
	var columns := [0, 4, 8, 12].map(
		func(at: int) -> Vector3: return Vector3(numbers[at], numbers[at + 1], numbers[at + 2])
	)
	return Transform3D(columns[0], columns[1], columns[2], columns[3])
