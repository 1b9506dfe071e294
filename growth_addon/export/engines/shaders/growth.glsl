// Each texel of the table is a whole number of 24 bits. The table holds where each slot of the
// skeleton is at each moment, so all that is done here is to blend.
float growth_cell(sampler2D table, int index) {
    return dot(growth_bytes(table, index), vec3(65536.0, 256.0, 1.0));
}

float growth_number(sampler2D table, int index) {
    return growth_cell(table, index) * exp2(growth_cell(table, index + 1) - 152.0);
}

vec3 growth_vector(sampler2D table, int index) {
    return (growth_bytes(table, index) * 256.0 + growth_bytes(table, index + 1) - 32768.0) / 32767.0;
}

vec4 growth_turn(sampler2D table, int index, out float scale) {
    vec2 both = vec2(growth_cell(table, index), growth_cell(table, index + 1));
    vec2 high = floor(both / 4096.0);
    vec2 low = both - high * 4096.0;
    vec3 projected = (vec3(high.x, low.x, high.y) - 2048.0) / 2047.0;
    scale = low.y / 4095.0;
    return vec4(2.0 * projected, 1.0 - dot(projected, projected));
}

vec4 growth_blend(vec4 first, vec4 second, float share) {
    return normalize(mix(normalize(first), normalize(second) * (dot(first, second) < 0.0 ? -1.0 : 1.0), share));
}

vec3 growth_rotate(vec4 turn, vec3 direction) {
    return direction + 2.0 * cross(turn.xyz, cross(turn.xyz, direction) + turn.w * direction);
}

vec3 growth_signal(sampler2D table, int before, int after, int signal_number, float share) {
    return mix(growth_vector(table, before + 2 * signal_number), growth_vector(table, after + 2 * signal_number), share);
}

// Where one slot takes a point of the finished plant.
vec3 growth_slot(sampler2D table, int slot, float share_done, vec3 rest, out vec3 head, out vec4 turn, out vec3 sway) {
    int slots = int(growth_cell(table, $at_slots));
    int stride = int(growth_cell(table, $at_stride));
    float last = growth_cell(table, $at_moments) - 1.0;
    float moment = min(floor(share_done * last), last - 1.0);
    float share = share_done * last - moment;
    int before = $header + $fixed * slots + (int(moment) * slots + slot) * stride;
    int after = before + slots * stride;
    float reach = growth_number(table, $at_reach);
    float small;
    float large;
    vec4 first = growth_turn(table, before + 2, small);
    vec4 second = growth_turn(table, after + 2, large);
    turn = growth_blend(first, second, share);
    head = mix(growth_vector(table, before), growth_vector(table, after), share) * reach;
    sway = vec3(0.0, 0.0, 0.0);
    if (stride > 4) {
        sway = mix(growth_vector(table, before + 4), growth_vector(table, after + 4), share) * growth_number(table, $at_sway);
    }
    int end = $header + slots * ($fixed + (int(last) + 1) * stride) + 10 * int(growth_cell(table, $at_samples));
    float largest = 1.0 + growth_cell(table, end) / 4095.0;
    return head + mix(small, large, share) * largest * growth_rotate(turn, rest - growth_vector(table, $header + $fixed * slot) * reach);
}

// The same for a place on the segment that ends at a slot. The pivot is where the segment begins.
vec3 growth_segment(sampler2D table, int slot, float along, float share_done, vec3 rest, out vec3 pivot, out vec4 turn, out vec3 sway) {
    vec3 head;
    vec4 own_turn;
    vec3 own_sway;
    vec3 own = growth_slot(table, slot, share_done, rest, head, own_turn, own_sway);
    vec3 start = growth_slot(table, int(growth_cell(table, $header + $fixed * slot + 2)), share_done, rest, pivot, turn, sway);
    turn = growth_blend(turn, own_turn, along);
    sway += (own_sway - sway) * along;
    return start + (own - start) * along;
}

// Move a vertex, and give the rotation for its normal and tangent.
// data: its two growth UV sets. blowing: the wind's strength, where 1 is as exported; and time in seconds.
// right, up and ahead: the object's own three axes in the world, of unit length.
vec4 growth_apply(sampler2D table, inout vec3 position, vec4 data, float share_done, vec2 blowing, vec3 right, vec3 up, vec3 ahead) {
    int slot = int(data.x + 0.5) - 1;
    vec4 turn = vec4(0.0, 0.0, 0.0, 1.0);
    if (slot >= 0) {
        float done = clamp(share_done, 0.0, 1.0);
        vec3 rest = position;
        vec3 pivot;
        vec3 sway;
        position = growth_segment(table, slot, data.y, done, rest, pivot, turn, sway);
        if (data.w > 0.0) {
            vec3 other_pivot;
            vec4 other_turn;
            vec3 other_sway;
            vec3 other = growth_segment(table, int(data.z), fract(data.z), done, rest, other_pivot, other_turn, other_sway);
            position += (other - position) * data.w;
            sway += (other_sway - sway) * data.w;
        }
        int samples = int(growth_cell(table, $at_samples));
        if (samples > 0) {
            int moving = int(growth_cell(table, $at_moments)) * int(growth_cell(table, $at_stride));
            int first = $header + int(growth_cell(table, $at_slots)) * ($fixed + moving);
            float now = fract(blowing.y / growth_number(table, $at_seconds)) * float(samples);
            int before = first + 10 * (int(now) % samples);
            int after = first + 10 * ((int(now) + 1) % samples);
            vec3 flutter = (growth_bytes(table, $header + $fixed * slot + 3) - 128.0) / 127.0;
            vec3 shift = growth_signal(table, before, after, 0, fract(now)) * sway.x;
            shift += growth_signal(table, before, after, 1, fract(now)) * sway.y;
            shift += growth_signal(table, before, after, 2, fract(now)) * sway.z;
            vec3 spin = growth_signal(table, before, after, 3, fract(now)) * flutter.x;
            spin += growth_signal(table, before, after, 4, fract(now)) * flutter.y;
            float strength = blowing.x * growth_number(table, $at_signal);
            shift = vec3(dot(right, shift), dot(up, shift), dot(ahead, shift)) * strength;
            spin = vec3(dot(right, spin), dot(up, spin), dot(ahead, spin)) * strength;
            float angle = length(spin) + 0.000001;
            vec4 tremble = vec4(spin / angle * sin(angle / 2.0), cos(angle / 2.0));
            position = pivot + growth_rotate(tremble, position - pivot) + shift;
            turn = vec4(tremble.w * turn.xyz + turn.w * tremble.xyz + cross(tremble.xyz, turn.xyz), tremble.w * turn.w - dot(tremble.xyz, turn.xyz));
        }
    }
    return turn;
}
