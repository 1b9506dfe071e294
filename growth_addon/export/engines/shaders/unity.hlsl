// SPDX-License-Identifier: MIT
// The file of a Custom Function node. The text file beside this one has the set-up steps.
#ifndef GROWTH_MOMENTS_INCLUDED
#define GROWTH_MOMENTS_INCLUDED

// Unity stores a picture's bottom line first.
float3 growth_bytes(Texture2D table, int index) {
    uint width, height;
    table.GetDimensions(width, height);
    return round(table.Load(int3(index % $width, (int)height - 1 - index / $width, 0)).rgb * 255.0);
}

$hlsl
void Grow_float(UnityTexture2D Table, float3 Rest, float3 RestNormal, float3 RestTangent, float4 A, float4 B,
                float Progress, float Wind, float Seconds, out float3 Position, out float3 Normal, out float3 Tangent) {
    Position = Rest;
    float4 turn = growth_apply(Table.tex, Position, float4(A.xy, B.xy), Progress, float2(Wind, Seconds),
                               TransformObjectToWorldDir(float3(1, 0, 0)), TransformObjectToWorldDir(float3(0, 1, 0)),
                               TransformObjectToWorldDir(float3(0, 0, 1)));
    Normal = growth_rotate(turn, RestNormal);
    Tangent = growth_rotate(turn, RestTangent);
}

#endif
