# Saves pictures of each plant (growing, plain and as a shadow), of instances and of rigs.
extends SceneTree

const MOMENTS := [0, 20, 40, 55, 70, 100]
var view := SubViewport.new()


func _initialize() -> void:
	view.size = Vector2i(768, 768)
	view.transparent_bg = true
	view.mesh_lod_threshold = 0
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	root.add_child(view)
	var camera := Camera3D.new()
	camera.set_orthogonal(8, 10, 30)
	camera.position = Vector3(0, 3.5, 20)
	camera.environment = Environment.new()
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_DISABLED
	camera.environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	view.add_child(camera)
	var sun := DirectionalLight3D.new()
	sun.directional_shadow_mode = DirectionalLight3D.SHADOW_ORTHOGONAL
	view.add_child(sun)
	var wall := MeshInstance3D.new()
	wall.mesh = QuadMesh.new()
	wall.scale = Vector3(20, 20, 1)
	wall.position.z = -5
	view.add_child(wall)

	for name in OS.get_cmdline_user_args():
		var plant := _shown(name)
		var mesh: MeshInstance3D = plant.find_children("*", "MeshInstance3D")[0]
		wall.visible = true
		sun.shadow_enabled = true
		sun.basis = Basis()
		mesh.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_SHADOWS_ONLY
		plant.progress = 0.7
		plant.seconds = 70 / 24.0
		await _save("%s_shadow" % name)
		wall.visible = false
		sun.shadow_enabled = false
		sun.basis = Basis.looking_at(-Vector3.ONE)
		mesh.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_ON
		for frame in MOMENTS:
			plant.progress = frame / 100.0
			plant.seconds = frame / 24.0
			await _save("%s_%d" % [name, frame])
		for surface in mesh.get_surface_override_material_count():
			mesh.set_surface_override_material(surface, null)
		await _save("%s_plain" % name)
		plant.free()
	await _crowd()
	await _field()
	await _rigs()
	quit()


func _crowd() -> void:
	var plant := _shown("tree")
	var many: MultiMesh = plant.make_instances(range(1000).map(
		func(at: int) -> Transform3D:
			return Transform3D(Basis() * 0.04, Vector3((at % 40 - 19.5) / 5, at / 40 * 0.3 - 0.4, 0))
	))
	for at in 1000:
		plant.set_growth_at(many, at, at % 40 / 39.0)
	await _save("crowd")
	var calls := view.get_render_info(Viewport.RENDER_INFO_TYPE_VISIBLE, Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME)
	FileAccess.open("res://calls.json", FileAccess.WRITE).store_string(str(calls))
	plant.free()


func _field() -> void:
	var field: Node3D = load("res://meadow.field.gd").new()
	view.add_child(field)
	for frame in MOMENTS:
		field.progress = frame / 100.0
		await _save("meadow_%d" % frame)
	field.free()


func _rigs() -> void:
	for name in ["tree_rig", "flower_rig", "fern_rig"]:
		var plant := _shown(name)
		var player: AnimationPlayer = plant.find_children("*", "AnimationPlayer")[0]
		player.play(player.get_animation_list()[0])
		player.pause()
		for frame in MOMENTS:
			player.seek(frame / 24.0, true)
			await _save("%s_%d" % [name, frame])
		plant.free()


func _shown(name: String) -> Node3D:
	var plant: Node3D = load("res://%s.glb" % name).instantiate()
	view.add_child(plant)
	return plant


func _save(name: String) -> void:
	for _frame in 2:
		await RenderingServer.frame_post_draw
	view.get_texture().get_image().save_png("res://%s.png" % name)
