# Saves pictures of each imported plant: growing, with its plain materials, and as a shadow.
extends SceneTree


func _initialize() -> void:
	var view := SubViewport.new()
	view.size = Vector2i(384, 384)
	view.transparent_bg = true
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	root.add_child(view)
	var camera := Camera3D.new()
	camera.set_orthogonal(8, 10, 30)
	camera.position = Vector3(0, 3.5, 20)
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
		var plant: Node3D = load("res://%s.glb" % name).instantiate()
		view.add_child(plant)
		var mesh: MeshInstance3D = plant.find_children("*", "MeshInstance3D")[0]
		wall.visible = true
		sun.shadow_enabled = true
		mesh.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_SHADOWS_ONLY
		plant.progress = 0.7
		await _save(view, "%s_shadow" % name)
		wall.visible = false
		sun.shadow_enabled = false
		mesh.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_ON
		for percent in [0, 20, 40, 55, 70, 100]:
			plant.progress = percent / 100.0
			await _save(view, "%s_%d" % [name, percent])
		for surface in mesh.get_surface_override_material_count():
			mesh.set_surface_override_material(surface, null)
		await _save(view, "%s_plain" % name)
		plant.free()
	quit()


func _save(view: SubViewport, name: String) -> void:
	for _frame in 2:
		await RenderingServer.frame_post_draw
	view.get_texture().get_image().save_png("res://%s.png" % name)
