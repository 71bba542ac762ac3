import {
  BufferAttribute,
  BufferGeometry,
  DataTexture,
  Group,
  Mesh,
  NearestMipmapLinearFilter,
  SRGBColorSpace,
} from "three";
import type { Block, Frame, Hello } from "../protocol";
import { blockMaterials, LINEAR } from "./materials";

/** The triangles of a mesh, a heightmap or a tile map. */
export class Blocks extends Group {
  readonly held = new Map<string, Mesh[]>();

  apply(frame: Frame) {
    const { hello, blocks, droppedBlocks } = frame.fields;
    if (hello?.atlas) setAtlas(hello.atlas, frame);
    for (const corner of droppedBlocks ?? []) this.drop(corner.join());
    for (const { corner, parts } of blocks ?? []) {
      const meshes = parts.map((part) => build(part, frame));
      this.drop(corner.join());
      this.held.set(corner.join(), meshes);
      for (const mesh of meshes) this.add(mesh);
    }
  }

  reset() {
    for (const key of this.held.keys()) this.drop(key);
  }

  private drop(key: string) {
    for (const mesh of this.held.get(key) ?? []) mesh.removeFromParent().geometry.dispose();
    this.held.delete(key);
  }
}

function build(part: Block["parts"][number], frame: Frame) {
  const colors = Uint16Array.from(frame.bytes(part.colors), (channel) => LINEAR[channel]);
  const geometry = new BufferGeometry()
    .setAttribute("position", new BufferAttribute(frame.floats(part.positions), 3))
    .setAttribute("color", new BufferAttribute(colors, 3, true))
    .setIndex(new BufferAttribute(new Uint32Array(frame.bytes(part.indices).slice().buffer), 1));
  if (part.material === "ground") {
    const normals = new Int8Array(frame.bytes(part.normals));
    geometry.setAttribute("normal", new BufferAttribute(normals, 3, true));
  }
  if (part.material === "pictured")
    geometry.setAttribute("uv", new BufferAttribute(frame.floats(part.uvs), 2));
  geometry.computeBoundingBox();
  return new Mesh(geometry, blockMaterials[part.material]);
}

function setAtlas({ width, height, pixels }: NonNullable<Hello["atlas"]>, frame: Frame) {
  const { pictured } = blockMaterials;
  pictured.map?.dispose();
  pictured.map = Object.assign(new DataTexture(frame.bytes(pixels).slice(), width, height), {
    colorSpace: SRGBColorSpace,
    minFilter: NearestMipmapLinearFilter,
    generateMipmaps: true,
    needsUpdate: true,
  });
  pictured.needsUpdate = true;
}
