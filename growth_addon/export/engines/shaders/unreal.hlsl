// SPDX-License-Identifier: MIT
// The code of a Custom node, whole. The text file beside this one has the set-up steps.
// Unreal pastes it inside a function, where only a struct can hold functions.
struct Growth {
float3 growth_bytes(Texture2D table, int index) {
    return round(table.Load(int3(index % $width, index / $width, 0)).rgb * 255.0);
}

$hlsl};

Growth growth;
float3 position = Rest;
float4 turn = growth.growth_apply(Table, position, float4(A, B), Progress, float2(Wind, Seconds),
                                  normalize(Right), normalize(Up), normalize(Ahead));
Normal = growth.growth_rotate(turn, RestNormal);
return position - Rest;
