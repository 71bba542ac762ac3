import * as THREE from "three";
import { ChunkMesh } from "wayworld";

const material = new THREE.MeshLambertMaterial({ vertexColors: true });

/** The meshes of the chunks that a camera can see. */
export class Terrain extends THREE.Group {
  /** @type {Map<string, THREE.Mesh>} */
  #chunks = new Map();
  #mesh;
  #colors;

  /**
   * @param {import("wayworld").World} world
   * @param {import("wayworld").Palette} palette
   */
  constructor(world, palette) {
    super();
    this.#mesh = new ChunkMesh(world);
    this.#colors = palette.materials().map(({ color }) => new THREE.Color(color));
  }

  /**
   * Frees a mesh that is out of date.
   * @param {import("wayworld").ChunkKey} key
   */
  forget(key) {
    this.#chunks.get(key.join())?.geometry.dispose();
    this.#chunks.delete(key.join());
  }

  /** @param {import("wayworld").ChunkKey[]} visible */
  show(visible) {
    this.clear();
    for (const key of visible) this.add(this.#chunks.get(key.join()) ?? this.#make(key));
  }

  /** @param {import("wayworld").ChunkKey} key */
  #make(key) {
    const { origin, vertexCount } = this.#mesh.fill(key);
    const colors = new Float32Array(3 * vertexCount);
    this.#mesh.materials().forEach((id, vertex) => this.#colors[id].toArray(colors, 3 * vertex));
    const geometry = new THREE.BufferGeometry()
      .setAttribute("position", new THREE.BufferAttribute(this.#mesh.positions(), 3))
      .setAttribute("normal", new THREE.BufferAttribute(this.#mesh.normals(), 3))
      .setAttribute("color", new THREE.BufferAttribute(colors, 3))
      .setIndex(new THREE.BufferAttribute(this.#mesh.indices(), 1));
    const chunk = new THREE.Mesh(geometry, material);
    chunk.position.set(...origin);
    this.#chunks.set(key.join(), chunk);
    return chunk;
  }
}
