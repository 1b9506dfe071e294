// SPDX-License-Identifier: MIT
// For WebGPURenderer, whose materials take nodes and no GLSL. The calls are those of the .growth.js.
import * as THREE from "three/webgpu";
import * as TSL from "three/tsl";

const { Fn, If, attribute, cos, cross, dot, exp2, float, floor, fract, int, ivec2, mix, normalize, round, select, sin, uniform, vec3, vec4 } = TSL;

$three_shared
const rotate = (turn, direction) => direction.add(cross(turn.xyz, cross(turn.xyz, direction).add(direction.mul(turn.w))).mul(2));
const inverse = (turn) => vec4(turn.xyz.negate(), turn.w);
const blend = (first, second, share) =>
  normalize(mix(normalize(first), normalize(second).mul(select(dot(first, second).lessThan(0), -1, 1)), share)).toVar();

/** Each texel of the table is a whole number of 24 bits. */
function reader(table) {
  const bytes = (index) => round(TSL.textureLoad(table, ivec2(int(index).mod($width), int(index).div($width))).rgb.mul(255)).toVar();
  const cell = (index) => dot(bytes(index), vec3(65536, 256, 1)).toVar();
  const number = (index) => cell(index).mul(exp2(cell(index + 1).sub(152))).toVar();
  const vector = (index) => bytes(index).mul(256).add(bytes(index.add(1))).sub(32768).div(32767);
  const place = (index) => vector(index).mul(reach);
  const [slots, moments, stride, samples] = [$at_slots, $at_moments, $at_stride, $at_samples].map((at) => int(cell(at)).toVar());
  const reach = number($at_reach);
  const fixed = (slot) => slot.mul($fixed).add($header);
  const largest = cell(fixed(slots).add(moments.mul(slots).mul(stride)).add(samples.mul(10))).div(4095).add(1).toVar();

  function stored(index) {
    const both = TSL.vec2(cell(index.add(2)), cell(index.add(3)));
    const high = floor(both.div(4096)).toVar();
    const low = both.sub(high.mul(4096)).toVar();
    const projected = vec3(high.x, low.x, high.y).sub(2048).div(2047).toVar();
    return { head: place(index), scale: low.y.div(4095).mul(largest), sway: vector(index.add(4)), turn: vec4(projected.mul(2), dot(projected, projected).oneMinus()) };
  }

  function atSlot(slot, progress, rest) {
    const last = float(moments).sub(1);
    const moment = floor(progress.mul(last)).min(last.sub(1)).toVar();
    const share = progress.mul(last).sub(moment).toVar();
    const index = fixed(slots).add(int(moment).mul(slots).add(slot).mul(stride)).toVar();
    const [before, after] = [stored(index), stored(index.add(slots.mul(stride)))];
    const [head, turn] = [mix(before.head, after.head, share).toVar(), blend(before.turn, after.turn, share)];
    const point = head.add(rotate(turn, rest.sub(place(fixed(slot))).toVar()).mul(mix(before.scale, after.scale, share)));
    return { head, turn, point: point.toVar(), sway: mix(before.sway, after.sway, share).toVar() };
  }

  function onSegment(slot, along, progress, rest) {
    const [start, end] = [int(cell(fixed(slot).add(2))).toVar(), slot].map((each) => atSlot(each, progress, rest));
    const between = (name) => start[name].add(end[name].sub(start[name]).mul(along)).toVar();
    return { pivot: start.head, point: between("point"), sway: between("sway"), turn: blend(start.turn, end.turn, along) };
  }

  function signals(seconds) {
    const first = fixed(slots).add(slots.mul(moments).mul(stride));
    const now = fract(seconds.div(number($at_seconds))).mul(float(samples)).toVar();
    const [before, after] = [0, 1].map((step) => first.add(int(now).add(step).mod(samples).mul(10)).toVar());
    return [0, 2, 4, 6, 8].map((at) => mix(vector(before.add(at)), vector(after.add(at)), fract(now)));
  }

  return { onSegment, signals, samples, number, flutter: (slot) => bytes(fixed(slot).add(3)).sub(128).div(127) };
}

/** The nodes place each instance themselves, since they cannot read an InstancedMesh's matrix. */
function instanced(mesh, matrices, timing) {
  const geometry = new THREE.InstancedBufferGeometry().copy(mesh.geometry).setAttribute("growthTiming", timing);
  geometry.setAttribute("growthHeading", new THREE.InterleavedBufferAttribute(timing.data, 4, 3));
  geometry.setAttribute("growthPlace", new THREE.InterleavedBufferAttribute(timing.data, 4, 7));
  geometry.instanceCount = matrices.length;
  geometry.boundingSphere = new THREE.Sphere();
  for (const matrix of matrices) geometry.boundingSphere.union(mesh.geometry.boundingSphere.clone().applyMatrix4(matrix));
  return new THREE.Mesh(geometry, mesh.material);
}

/**
 * Make a loaded model grow. `table` is the .growth.png as a texture. Returns the uniforms: set
 * `progress.value` from 0 to 1, and for wind `seconds.value` to the time and `wind.value` from 0 to 1.
 */
export function applyGrowth(model, table) {
  prepareTable(table);
  const uniforms = { progress: uniform(1), wind: uniform(1), seconds: uniform(0) };
  const positionNode = Fn(({ geometry }) => {
    const many = geometry.hasAttribute("growthTiming");
    const timing = many ? attribute("growthTiming", "vec3") : vec3(0);
    const [heading, place] = ["growthHeading", "growthPlace"].map((name) => (many ? attribute(name, "vec4") : vec4(0, 0, 0, 1)));
    const [data, rest] = [attribute("growthData", "vec4"), TSL.positionGeometry];
    const [point, turn] = [rest.toVar(), vec4(0, 0, 0, 1).toVar()];
    If(data.x.greaterThan(0.5), () => {
      const read = reader(table);
      const slot = int(data.x.sub(0.5)).toVar();
      const progress = uniforms.progress.sub(timing.x).div(timing.y.oneMinus().max(0.001)).clamp().toVar();
      const own = read.onSegment(slot, data.y, progress, rest);
      If(data.w.greaterThan(0), () => {
        const other = read.onSegment(int(data.z).toVar(), fract(data.z), progress, rest);
        for (const name of ["point", "sway"]) own[name].addAssign(other[name].sub(own[name]).mul(data.w));
      });
      point.assign(own.point);
      turn.assign(own.turn);
      If(read.samples.greaterThan(0), () => {
        const [signals, flutter] = [read.signals(uniforms.seconds.add(timing.z)), read.flutter(slot)];
        const strength = uniforms.wind.mul(read.number($at_signal));
        const local = (vector) => {
          const axes = [vec4(1, 0, 0, 0), vec4(0, 1, 0, 0), vec4(0, 0, 1, 0)].map((axis) => normalize(TSL.modelWorldMatrix.mul(axis).xyz));
          return rotate(inverse(heading), vec3(...axes.map((axis) => dot(axis, vector))).toVar()).mul(strength).toVar();
        };
        const sway = own.sway.mul(read.number($at_sway));
        const shift = local(signals[0].mul(sway.x).add(signals[1].mul(sway.y)).add(signals[2].mul(sway.z)).toVar());
        const spin = local(signals[3].mul(flutter.x).add(signals[4].mul(flutter.y)).toVar());
        const angle = spin.length().add(1e-6).toVar();
        const tremble = vec4(spin.div(angle).mul(sin(angle.div(2))), cos(angle.div(2))).toVar();
        point.assign(own.pivot.add(rotate(tremble, point.sub(own.pivot).toVar())).add(shift));
        turn.assign(vec4(turn.xyz.mul(tremble.w).add(tremble.xyz.mul(turn.w)).add(cross(tremble.xyz, turn.xyz)), turn.w.mul(tremble.w).sub(dot(turn.xyz, tremble.xyz))));
      });
    });
    if (geometry.hasAttribute("normal")) TSL.normalLocal.assign(rotate(heading, rotate(turn, TSL.normalGeometry).toVar()));
    return rotate(heading, point).mul(place.w).add(place.xyz);
  })();
  // The renderer carries this over to the node material that it makes, and to shadows.
  for (const mesh of growingMeshes(model)) mesh.material = Object.assign(mesh.material.clone(), { positionNode });
  return uniforms;
}
