// SPDX-License-Identifier: MIT
// For WebGLRenderer. The .growth.webgpu.js has the same calls for WebGPURenderer.
import * as THREE from "three";

$three_shared
const DECLARATIONS = /* glsl */ `
uniform float progress, wind, seconds;
uniform highp sampler2D growthTable;
attribute vec4 growthData;
attribute vec3 growthTiming;

vec3 growth_bytes(sampler2D table, int index) {
    return round(texelFetch(table, ivec2(index % $width, index / $width), 0).rgb * 255.0);
}

$glsl`;

const AT_START = /* glsl */ `
mat3 growthAxes = mat3(modelMatrix);
vec3 growthOwn = vec3(0.0);
#ifdef USE_INSTANCING
growthAxes *= mat3(instanceMatrix);
growthOwn = growthTiming;
#endif
vec3 grown = position;
vec4 growthTurn = growth_apply(
    growthTable, grown, growthData, (progress - growthOwn.x) / max(1.0 - growthOwn.y, 0.001),
    vec2(wind, seconds + growthOwn.z), normalize(growthAxes[0]), normalize(growthAxes[1]), normalize(growthAxes[2]));`;

const TURN_NORMAL = /* glsl */ `
objectNormal = growth_rotate(growthTurn, objectNormal);
#ifdef USE_TANGENT
objectTangent = growth_rotate(growthTurn, objectTangent);
#endif`;

function instanced(mesh, matrices, timing) {
  const many = new THREE.InstancedMesh(mesh.geometry.clone().setAttribute("growthTiming", timing), mesh.material, matrices.length);
  many.customDepthMaterial = mesh.customDepthMaterial;
  many.customDistanceMaterial = mesh.customDistanceMaterial;
  matrices.forEach((matrix, index) => many.setMatrixAt(index, matrix));
  return many;
}

/**
 * Make a loaded model grow. `table` is the .growth.png as a texture. Returns the uniforms: set
 * `progress.value` from 0 to 1, and for wind `seconds.value` to the time and `wind.value` from 0 to 1.
 */
export function applyGrowth(model, table) {
  prepareTable(table);
  const uniforms = { progress: { value: 1 }, wind: { value: 1 }, seconds: { value: 0 }, growthTable: { value: table } };
  const growing = (material) => {
    material.onBeforeCompile = (shader) => {
      Object.assign(shader.uniforms, uniforms);
      shader.vertexShader = DECLARATIONS + shader.vertexShader
        .replace("void main() {", "void main() {" + AT_START)
        .replace("#include <beginnormal_vertex>", "#include <beginnormal_vertex>" + TURN_NORMAL)
        .replace("#include <begin_vertex>", "#include <begin_vertex>\ntransformed = grown;");
    };
    // Otherwise three.js could take another export's program for this one's.
    material.customProgramCacheKey = () => DECLARATIONS;
    return material;
  };
  for (const mesh of growingMeshes(model)) {
    mesh.material = growing(mesh.material.clone());
    // Shadows are drawn with these; three.js copies the alpha map and its cut-off to them.
    mesh.customDepthMaterial = growing(new THREE.MeshDepthMaterial({ depthPacking: THREE.RGBADepthPacking }));
    mesh.customDistanceMaterial = growing(new THREE.MeshDistanceMaterial());
  }
  return uniforms;
}
