import { BufferAttribute, BufferGeometry, Group, Mesh, Raycaster, Sphere, Vector3 } from "three";
import type { Frame } from "../protocol";
import { Blocks } from "./blocks";
import { CEILING_SLANT, culledGround, glass, ground, LINEAR, uniforms } from "./materials";

const QUAD_BYTES = 16;
const BOUNDS = new Sphere(new Vector3(8, 8, 8), 14);

/** A chunk that the page holds. */
export interface Held {
  meshes: Mesh[];
  props: Float32Array;
  ids: string[];
  isCulled: boolean;
}

export interface Hit {
  point: Vector3;
  normal: Vector3;
  distance: number;
}

/** The level: chunks of voxels, or blocks of any other kind. */
export class Terrain extends Group {
  readonly blocks = new Blocks();
  readonly chunks = new Map<string, Held>();
  /** Counts changes to `chunks`. */
  edition = 0;
  private drawn: Set<string> | null = null;

  /** The heights between which chunks have been seen. */
  heights = { min: Infinity, max: -Infinity };

  constructor() {
    super();
    this.add(this.blocks);
  }

  apply(frame: Frame) {
    this.blocks.apply(frame);
    const { dropped, chunks, drawn } = frame.fields;
    for (const corner of dropped ?? []) this.drop(corner.join());
    for (const { corner, quads, opaque, props, ids } of chunks ?? []) {
      const [key, bytes, split] = [corner.join(), frame.bytes(quads), opaque * QUAD_BYTES];
      const meshes = [
        build(bytes.subarray(0, split), true),
        build(bytes.subarray(split), false),
      ].flat();
      for (const mesh of meshes) {
        mesh.position.fromArray(corner);
        this.add(mesh);
        mesh.updateMatrixWorld();
        mesh.matrixAutoUpdate = false;
      }
      const { min, max } = this.heights;
      if (meshes.length > 0)
        this.heights = { min: Math.min(min, corner[1]), max: Math.max(max, corner[1] + 16) };
      this.drop(key);
      this.chunks.set(key, { meshes, props: frame.floats(props), ids, isCulled: false });
    }
    if (drawn ?? chunks) this.setDrawn(drawn ? new Set(drawn.map(String)) : this.drawn);
  }

  /** Shows all chunks but these as culled, or none for `null`. */
  setDrawn(drawn: Set<string> | null) {
    this.drawn = drawn;
    this.edition++;
    for (const [key, held] of this.chunks) {
      held.isCulled = drawn !== null && !drawn.has(key);
      for (const mesh of held.meshes) {
        mesh.material = held.isCulled ? culledGround : mesh.castShadow ? ground : glass;
      }
    }
  }

  reset() {
    for (const key of this.chunks.keys()) this.drop(key);
    this.blocks.reset();
    this.heights = { min: Infinity, max: -Infinity };
  }

  /** Where a ray first meets land that is drawn, and the normal there, on the ray's side. */
  pick(ray: Raycaster): Hit | undefined {
    for (const { point, distance, face } of ray.intersectObjects(this.children)) {
      const normal = face?.normal.clone() ?? new Vector3(0, 1, 0);
      const isBack = normal.dot(ray.ray.direction) > 0;
      const isCeiling = uniforms.hidesCeilings.value && isBack && normal.y < -CEILING_SLANT;
      if (!isCeiling && point.y < uniforms.cut.value + 0.05)
        return { point, distance, normal: isBack ? normal.negate() : normal };
    }
    return undefined;
  }

  /** The height of the first land under a point, looked for from `above` it. */
  heightAt({ x, y, z }: Vector3, above = 500) {
    return this.pick(new Raycaster(new Vector3(x, y + above, z), new Vector3(0, -1, 0)))?.point.y;
  }

  private drop(key: string) {
    for (const mesh of this.chunks.get(key)?.meshes ?? [])
      mesh.removeFromParent().geometry.dispose();
    if (this.chunks.delete(key)) this.edition++;
  }
}

/** A mesh of the quads of `src/tab/scenery.rs`, unless there are none. */
function build(quads: Uint8Array, isOpaque: boolean): Mesh[] {
  const count = quads.length / QUAD_BYTES;
  if (count === 0) return [];
  const [positions, normals] = [new Float32Array(count * 12), new Int8Array(count * 12)];
  const [colors, indices] = [new Uint16Array(count * 12), new Uint32Array(count * 6)];
  for (let quad = 0; quad < count; quad++) {
    const [from, to, facing] = [quad * QUAD_BYTES, quad * 12, quads[quad * QUAD_BYTES + 15]];
    for (let i = 0; i < 12; i++) {
      positions[to + i] = quads[from + i];
      colors[to + i] = LINEAR[quads[from + 12 + (i % 3)]];
      if (i % 3 === facing >> 1) normals[to + i] = facing & 1 ? -127 : 127;
    }
    const first = quad * 4;
    indices.set([first, first + 1, first + 2, first, first + 2, first + 3], quad * 6);
  }
  const geometry = new BufferGeometry()
    .setAttribute("position", new BufferAttribute(positions, 3))
    .setAttribute("normal", new BufferAttribute(normals, 3, true))
    .setAttribute("color", new BufferAttribute(colors, 3, true))
    .setIndex(new BufferAttribute(indices, 1));
  geometry.boundingSphere = BOUNDS;
  return [
    Object.assign(new Mesh(geometry, isOpaque ? ground : glass), {
      castShadow: isOpaque,
      receiveShadow: true,
    }),
  ];
}
