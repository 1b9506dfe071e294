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
uniform float wind : hint_range(0.0, 2.0) = 1.0;
uniform float seconds = -1.0; // below zero, the wind goes by the engine's own clock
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
uniform bool emission_enabled = false;
uniform int emission_operator = 0;
uniform vec3 uv1_scale = vec3(1.0);
uniform vec3 uv1_offset = vec3(0.0);

vec3 growth_bytes(sampler2D table, int index) {
    return round(texelFetch(table, ivec2(index % $width, index / $width), 0).rgb * 255.0);
}

$glsl
void vertex() {
    // A MultiMesh's custom data: when it starts, how much sooner it is done, and its seconds of wind.
    float own = (progress - INSTANCE_CUSTOM.x) / max(1.0 - INSTANCE_CUSTOM.y, 0.001);
    vec2 blowing = vec2(wind, (seconds < 0.0 ? TIME : seconds) + INSTANCE_CUSTOM.z);
    vec3 grown = VERTEX;
    vec4 turn = growth_apply(growth_table, grown, CUSTOM$custom, own, blowing,
            normalize(MODEL_MATRIX[0].xyz), normalize(MODEL_MATRIX[1].xyz), normalize(MODEL_MATRIX[2].xyz));
    VERTEX = grown;
    NORMAL = growth_rotate(turn, NORMAL);
#ifdef NORMAL_MAPPED
    TANGENT = growth_rotate(turn, TANGENT);
    BINORMAL = growth_rotate(turn, BINORMAL);
#endif
    UV = UV * uv1_scale.xy + uv1_offset.xy;
}

void fragment() {
    vec4 colour = albedo_color * texture(albedo_texture, UV) * (vertex_color_use_as_albedo ? COLOR : vec4(1.0));
    ALBEDO = colour.rgb;
    METALLIC = metallic * texture(metallic_texture, UV).b;
    ROUGHNESS = roughness * texture(roughness_texture, UV).g;
    AO = texture(ao_texture, UV).r;
    vec3 glow = texture(emission_texture, UV).rgb;
    glow = emission_operator == 0 ? emission.rgb + glow : emission.rgb * glow;
    EMISSION = glow * (emission_enabled ? emission_energy_multiplier : 0.0);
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
