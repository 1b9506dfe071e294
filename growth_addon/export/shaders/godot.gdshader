// SPDX-License-Identifier: MIT
shader_type spatial;
render_mode diffuse_burley;
// The import script defines these to match each material.
#ifdef TWO_SIDED
render_mode cull_disabled;
#endif
#ifdef BLENDED
render_mode depth_prepass_alpha;
#endif
#ifdef UNSHADED
render_mode unshaded;
#endif

uniform float progress : hint_range(0.0, 1.0) = 1.0;
uniform float tip_length : hint_range(0.01, 1.0) = $tip_length;
uniform float tip_shape : hint_range(0.0, 1.0) = $tip_shape;
uniform float girth : hint_range(0.0, 0.95) = $girth;
uniform sampler2D growth_table : filter_nearest, repeat_disable;

// Named as in StandardMaterial3D, from which the import script copies them.
uniform vec4 albedo_color : source_color = vec4(1.0);
uniform sampler2D albedo_texture : source_color, hint_default_white;
uniform bool vertex_color_use_as_albedo = false;
uniform float alpha_scissor_threshold = 0.5;
uniform float metallic = 0.0;
uniform sampler2D metallic_texture : hint_default_white;
uniform float roughness = 1.0;
uniform sampler2D roughness_texture : hint_default_white;
uniform sampler2D ao_texture : hint_default_white;
uniform sampler2D normal_texture : hint_normal;
uniform float normal_scale = 1.0;
uniform vec4 emission : source_color = vec4(0.0);
uniform sampler2D emission_texture : source_color, hint_default_black;
uniform float emission_energy_multiplier = 1.0;
uniform vec3 uv1_scale = vec3(1.0);
uniform vec3 uv1_offset = vec3(0.0);

$growth_function

void vertex() {
    VERTEX = growth_position(growth_table, VERTEX, CUSTOM$custom, progress, tip_length, tip_shape, girth);
    UV = UV * uv1_scale.xy + uv1_offset.xy;
}

void fragment() {
    vec4 colour = albedo_color * texture(albedo_texture, UV) * (vertex_color_use_as_albedo ? COLOR : vec4(1.0));
    ALBEDO = colour.rgb;
    METALLIC = metallic * texture(metallic_texture, UV).b;
    ROUGHNESS = roughness * texture(roughness_texture, UV).g;
    AO = texture(ao_texture, UV).r;
    EMISSION = (emission.rgb + texture(emission_texture, UV).rgb) * emission_energy_multiplier;
#ifdef NORMAL_MAPPED
    NORMAL_MAP = texture(normal_texture, UV).rgb;
    NORMAL_MAP_DEPTH = normal_scale;
#endif
#if defined(BLENDED) || defined(CUT)
    ALPHA = colour.a;
#endif
#ifdef CUT
    ALPHA_SCISSOR_THRESHOLD = alpha_scissor_threshold;
#endif
}
