const MARGIN = $margin; // how far outside its finished bounds the plant goes

function prepareTable(table) {
  table.flipY = table.generateMipmaps = false;
  table.minFilter = table.magFilter = THREE.NearestFilter;
  table.colorSpace = THREE.NoColorSpace;
  table.needsUpdate = true;
}

/** The meshes that have growth data, which get it under the shader's names, and room to move. */
function growingMeshes(model) {
  const found = [];
  model.traverse((mesh) => {
    const { geometry } = mesh;
    const uvSet = (index) => geometry?.getAttribute(index < 4 ? "uv" + index : "texcoord_" + index);
    if (!mesh.isMesh || !uvSet($second_set)) return;
    const [first, second] = [uvSet($first_set), uvSet($second_set)];
    const data = new THREE.BufferAttribute(new Float32Array(4 * first.count), 4);
    for (let at = 0; at < first.count; at++) data.setXYZW(at, first.getX(at), first.getY(at), second.getX(at), second.getY(at));
    geometry.setAttribute("growthData", data).computeBoundingBox();
    found.push(mesh);
  });
  // A young leaf is far outside the finished leaves' bounds, so every material gets the plant's.
  const box = new THREE.Box3();
  for (const { geometry } of found) box.union(geometry.boundingBox);
  box.expandByScalar(MARGIN);
  for (const { geometry } of found) {
    geometry.boundingBox = box.clone();
    geometry.boundingSphere = box.getBoundingSphere(new THREE.Sphere());
  }
  return found;
}

/**
 * Many copies of a model that `applyGrowth` has been given, in one draw call for each material.
 * `transforms` are Matrix4s or arrays of 16 numbers. The other two are as in a .field.json: an
 * instance grows while `progress` goes from its start through its duration.
 */
export function makeInstances(model, { transforms, starts = [], durations = [] }) {
  const group = new THREE.Group();
  const matrices = transforms.map((each) => (each.isMatrix4 ? each : new THREE.Matrix4().fromArray(each)));
  const numbers = matrices.flatMap((matrix, index) => {
    const [place, turn, scale] = [new THREE.Vector3(), new THREE.Quaternion(), new THREE.Vector3()];
    matrix.decompose(place, turn, scale);
    return [starts[index] ?? 0, 1 - (durations[index] ?? 1), (index * 0.618) % 1, ...turn.toArray(), ...place.toArray(), scale.x];
  });
  const buffer = new THREE.InstancedInterleavedBuffer(new Float32Array(numbers), 11);
  const timing = new THREE.InterleavedBufferAttribute(buffer, 3, 0);
  model.traverse((mesh) => {
    if (mesh.geometry?.getAttribute("growthData")) group.add(instanced(mesh, matrices, timing));
  });
  /** Give one instance a progress of its own, for as long as the uniform is 1; and seconds of wind. */
  group.setGrowthAt = (index, progress, phase = timing.getZ(index)) => {
    timing.setXYZ(index, 1 - progress, 0, phase);
    buffer.needsUpdate = true;
  };
  return group;
}
