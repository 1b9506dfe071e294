# SPDX-License-Identifier: MIT
# Runs when Godot imports the model: swaps each material for a growing one that looks the same.
@tool
extends EditorScenePostImport


func _post_import(scene: Node) -> Object:
	var stem := get_source_file().get_basename()
	var code := FileAccess.get_file_as_string(stem + ".growth.gdshader")
	# Read as a file, so that no import setting can compress it.
	var picture := Image.new()
	picture.load_png_from_buffer(FileAccess.get_file_as_bytes(stem + ".growth.png"))
	picture.convert(Image.FORMAT_RGBA8)
	var table := ImageTexture.create_from_image(picture)
	for plant: MeshInstance3D in scene.find_children("*", "MeshInstance3D"):
		if not plant.mesh.surface_get_format(0) & (Mesh.ARRAY_FORMAT_CUSTOM0 << $custom):
			continue
		plant.mesh.custom_aabb = plant.mesh.get_aabb().grow($margin)
		for surface in plant.mesh.get_surface_count():
			var material := _growing(plant.mesh.surface_get_material(surface), code)
			material.set_shader_parameter("growth_table", table)
			plant.set_surface_override_material(surface, material)
	scene.set_script(load(stem + ".growth.gd"))
	return scene


func _growing(source: BaseMaterial3D, code: String) -> ShaderMaterial:
	var cut := source.transparency == BaseMaterial3D.TRANSPARENCY_ALPHA_SCISSOR
	var features := {
		"TWO_SIDED": source.cull_mode == BaseMaterial3D.CULL_DISABLED,
		"CUT": cut,
		"BLENDED": not cut and source.transparency != BaseMaterial3D.TRANSPARENCY_DISABLED,
		"UNSHADED": source.shading_mode == BaseMaterial3D.SHADING_MODE_UNSHADED,
		"NORMAL_MAPPED": source.normal_enabled,
	}
	for feature: String in features:
		if features[feature]:
			code = "#define " + feature + "\n" + code
	var material := ShaderMaterial.new()
	material.resource_name = source.resource_name
	material.resource_local_to_scene = true
	material.shader = Shader.new()
	material.shader.code = code
	for declaration in RegEx.create_from_string("uniform \\w+ (\\w+)").search_all(code):
		var uniform := declaration.get_string(1)
		if uniform in source:
			material.set_shader_parameter(uniform, source.get(uniform))
	return material
