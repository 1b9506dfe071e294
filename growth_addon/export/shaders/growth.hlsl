// SPDX-License-Identifier: MIT
// The growth formula for Unity and Unreal. The text file beside this one has the set-up steps.
#ifndef GROWTH_INCLUDED
#define GROWTH_INCLUDED

// A struct, because Unreal's Custom node pastes this inside a function.
struct Growth {
    // Each texel of the table is one whole number of 24 bits.
    float Cell(Texture2D table, int index) {
        int line_of_texel = index >> 11;
#ifdef GROWTH_BOTTOM_UP
        uint width, height;
        table.GetDimensions(width, height);
        line_of_texel = (int)height - 1 - line_of_texel;
#endif
        float3 bytes = table.Load(int3(index & 2047, line_of_texel, 0)).rgb;
        return dot(round(bytes * 255.0), float3(65536.0, 256.0, 1.0));
    }

    float Header(Texture2D table, int index) {
        return Cell(table, 2 * index) / 16777215.0 * exp2(Cell(table, 2 * index + 1) - 128.0);
    }

    // Columns of a row: x, y, z, begin, end, leaf duration, tail row, skip row.
    float Share(Texture2D table, int row, int column) {
        return Cell(table, 16 + 8 * row + column) / 16777215.0;
    }

    int Link(Texture2D table, int row, int column) {
        return (int)Cell(table, 16 + 8 * row + column);
    }

    float3 Place(Texture2D table, int row) {
        return float3(Share(table, row, 0), Share(table, row, 1), Share(table, row, 2)) * 2.0 - 1.0;
    }

    // A place on a row's segment; or, if the front has not reached it, the front on the way there.
    float3 Station(Texture2D table, float station, float now) {
        int row = (int)station;
        int front = row;
        [loop] for (int hop = 0; hop < 256; hop++) {
            int tail = Link(table, front, 6);
            if (tail == front || Share(table, front, 3) < now) {
                break;
            }
            int skip = Link(table, front, 7);
            front = Share(table, skip, 3) < now ? tail : skip;
        }
        float begin = Share(table, front, 3);
        float reached = saturate((now - begin) / max(Share(table, front, 4) - begin, 0.0000001));
        float3 origin = Place(table, Link(table, front, 6));
        return lerp(origin, Place(table, front), front == row ? reached * frac(station) : reached);
    }

    // Where a vertex is, in object space. `data` is its two growth UV sets.
    float3 Position(Texture2D table, float3 rest, float4 data, float progress, float tip, float shape, float girth) {
        float ahead = saturate(progress);
        float clock = ahead + ahead * (1.0 - ahead) * (Header(table, 5) * ahead - Header(table, 4) * (1.0 - ahead));
        if (Header(table, 6) > 0.5) {
            return rest + data.xyz * (1.0 - saturate(clock * (3.0 - 2.0 * data.w)));
        }
        int row = (int)data.x - 1;
        if (row < 0) {
            return rest;
        }
        float span = Header(table, 1);
        float now = clock * max(Header(table, 2) + tip, Header(table, 3)) * 1.00001 / span;
        float leaf = Share(table, row, 5);
        float age = now - lerp(Share(table, row, 3), Share(table, row, 4), frac(data.x));
        float filled = saturate(age / (leaf > 0.0 ? leaf : tip / span));
        filled *= 2.0 - filled;
        filled /= lerp(pow(16.0, 0.5 - shape), 1.0, filled);
        filled *= leaf > 0.0 ? 1.0 : 1.0 - girth * (1.0 - clock);

        float3 anchor = Station(table, data.x - 1.0, now);
        if (data.y > 0.0) {
            anchor = lerp(anchor, Station(table, data.z, now), data.y);
        }
        return lerp(anchor * Header(table, 0), rest, filled);
    }
};

#endif
