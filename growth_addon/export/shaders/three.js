// SPDX-License-Identifier: MIT
import * as THREE from "three";

const GROWTH_FUNCTION = /* glsl */ `
$growth_function`;

/**
 * Make a loaded model grow. `table` is the .growth.png as a texture.
 * Returns the uniforms: set `progress.value` from 0 to 1.
 */
export function applyGrowth(model, table) {
  table.flipY = table.generateMipmaps = false;
  table.minFilter = table.magFilter = THREE.NearestFilter;
  table.colorSpace = THREE.NoColorSpace;
  table.needsUpdate = true;
  const uniforms = {
    progress: { value: 1 },
    tipLength: { value: $tip_length },
    tipShape: { value: $tip_shape },
    girth: { value: $girth },
    growthTable: { value: table },
  };
  const growing = (material) => {
    material.onBeforeCompile = (shader) => {
      Object.assign(shader.uniforms, uniforms);
      shader.vertexShader =
        "uniform float progress, tipLength, tipShape, girth;\nuniform highp sampler2D growthTable;\n" +
        "attribute vec2 growthA, growthB;\n" +
        GROWTH_FUNCTION +
        shader.vertexShader.replace(
          "#include <begin_vertex>",
          "#include <begin_vertex>\ntransformed = growth_position(" +
            "growthTable, transformed, vec4(growthA, growthB), progress, tipLength, tipShape, girth);",
        );
    };
    return material;
  };
  model.traverse((mesh) => {
    if (!mesh.isMesh) return;
    const uvSet = (index) => mesh.geometry.getAttribute(index < 4 ? "uv" + index : "texcoord_" + index);
    mesh.geometry.setAttribute("growthA", uvSet($first_set));
    mesh.geometry.setAttribute("growthB", uvSet($second_set));
    mesh.material = growing(mesh.material.clone());
    // Shadows are drawn with these; three.js copies the alpha map and its cut-off to them.
    mesh.customDepthMaterial = growing(new THREE.MeshDepthMaterial({ depthPacking: THREE.RGBADepthPacking }));
    mesh.customDistanceMaterial = growing(new THREE.MeshDistanceMaterial());
  });
  return uniforms;
}
