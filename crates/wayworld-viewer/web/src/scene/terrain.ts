import {
  BufferAttribute,
  BufferGeometry,
  Color,
  Group,
  Mesh,
  Raycaster,
  Sphere,
  Vector3,
} from "three";
import type { Frame } from "../protocol";
import { culledGround, glass, ground, uniforms } from "./materials";

const QUAD_BYTES = 16;
const BOUNDS = new Sphere(new Vector3(8, 8, 8), 14);
const LINEAR = Uint16Array.from({ length: 256 }, (_, v) => new Color(v).b * 65535);

/** A chunk that the page holds. */
export interface Held {
  meshes: Mesh[];
  props: Float32Array;
  ids: string[];
  isCulled: boolean;
}

/** The voxel meshes. */
export class Terrain extends Group {
  readonly chunks = new Map<string, Held>();
  /** Counts changes to `chunks`. */
  edition = 0;
  private drawn: Set<string> | null = null;

  apply(frame: Frame) {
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
  }

  /** Where a ray first meets land below the cut. */
  pick(ray: Raycaster) {
    return ray
      .intersectObjects(this.children, false)
      .find((hit) => hit.point.y < uniforms.cut.value + 0.05);
  }

  heightAt({ x, y, z }: Vector3) {
    return this.pick(new Raycaster(new Vector3(x, y + 500, z), new Vector3(0, -1, 0)))?.point.y;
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
