// SPDX-License-Identifier: MIT
// The growth formula, in the part of GLSL that Godot's shading language shares.

// Each texel of the table is one whole number of 24 bits.
float growth_cell(sampler2D table, int index) {
    vec3 bytes = texelFetch(table, ivec2(index % 2048, index / 2048), 0).rgb;
    return dot(round(bytes * 255.0), vec3(65536.0, 256.0, 1.0));
}

float growth_header(sampler2D table, int index) {
    return growth_cell(table, 2 * index) / 16777215.0 * exp2(growth_cell(table, 2 * index + 1) - 128.0);
}

// Columns of a row: x, y, z, begin, end, leaf duration, tail row, skip row.
float growth_share(sampler2D table, int row, int column) {
    return growth_cell(table, 16 + 8 * row + column) / 16777215.0;
}

int growth_link(sampler2D table, int row, int column) {
    return int(growth_cell(table, 16 + 8 * row + column));
}

vec3 growth_point(sampler2D table, int row) {
    return vec3(growth_share(table, row, 0), growth_share(table, row, 1), growth_share(table, row, 2)) * 2.0 - 1.0;
}

// A place on a row's segment; or, if the front has not reached it, the front on the way there.
vec3 growth_station(sampler2D table, float station, float now) {
    int row = int(station);
    int front = row;
    for (int hop = 0; hop < 256; hop++) {
        int tail = growth_link(table, front, 6);
        if (tail == front || growth_share(table, front, 3) < now) {
            break;
        }
        int skip = growth_link(table, front, 7);
        front = growth_share(table, skip, 3) < now ? tail : skip;
    }
    float begin = growth_share(table, front, 3);
    float reached = clamp((now - begin) / max(growth_share(table, front, 4) - begin, 0.0000001), 0.0, 1.0);
    vec3 origin = growth_point(table, growth_link(table, front, 6));
    return mix(origin, growth_point(table, front), front == row ? reached * fract(station) : reached);
}

// Where a vertex is, in object space. data is its two growth UV sets.
vec3 growth_position(sampler2D table, vec3 rest, vec4 data, float done, float tip, float shape, float slender) {
    float ahead = clamp(done, 0.0, 1.0);
    float clock = ahead + ahead * (1.0 - ahead) * (growth_header(table, 5) * ahead - growth_header(table, 4) * (1.0 - ahead));
    if (growth_header(table, 6) > 0.5) {
        return rest + data.xyz * (1.0 - clamp(clock * (3.0 - 2.0 * data.w), 0.0, 1.0));
    }
    int row = int(data.x) - 1;
    if (row < 0) {
        return rest;
    }
    float span = growth_header(table, 1);
    float now = clock * max(growth_header(table, 2) + tip, growth_header(table, 3)) * 1.00001 / span;
    float leaf = growth_share(table, row, 5);
    float age = now - mix(growth_share(table, row, 3), growth_share(table, row, 4), fract(data.x));
    float filled = clamp(age / (leaf > 0.0 ? leaf : tip / span), 0.0, 1.0);
    filled *= 2.0 - filled;
    filled /= mix(pow(16.0, 0.5 - shape), 1.0, filled);
    filled *= leaf > 0.0 ? 1.0 : 1.0 - slender * (1.0 - clock);

    vec3 anchor = growth_station(table, data.x - 1.0, now);
    if (data.y > 0.0) {
        anchor = mix(anchor, growth_station(table, data.z, now), data.y);
    }
    return mix(anchor * growth_header(table, 0), rest, filled);
}
