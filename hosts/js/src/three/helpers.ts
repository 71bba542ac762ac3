// Objects that show what has been baked and found. They are in world space, so add them to the scene itself.

import { BufferAttribute, BufferGeometry, DoubleSide, Mesh, MeshBasicMaterial } from "three";
import type { ColorRepresentation, MeshBasicMaterialParameters } from "three";
import type { Vector, Walker } from "../generated/types.js";
import type { World } from "../world.js";

/** A surface is drawn this many cells above its floors, which it follows only so closely. */
const LIFT_CELLS = 0.4;

/** Triangles of one colour, which are neither baked nor picked. */
abstract class Overlay extends Mesh<BufferGeometry, MeshBasicMaterial> {
  protected constructor(look: MeshBasicMaterialParameters) {
    const material = new MeshBasicMaterial({ transparent: true, depthWrite: false, ...look });
    super(new BufferGeometry(), material);
    this.userData.wayworld = { ignore: true };
    this.raycast = () => undefined;
  }

  /** Frees its geometry and material. */
  override dispose(): void {
    this.geometry.dispose();
    this.material.dispose();
  }

  protected setTriangles(positions: Float32Array): void {
    this.geometry.dispose();
    this.geometry = new BufferGeometry().setAttribute(
      "position",
      new BufferAttribute(positions, 3),
    );
  }
}

/** Shows where the centre of a walker's body can be. */
export class SurfaceHelper extends Overlay {
  constructor(
    readonly world: World,
    readonly walker?: Walker,
    color: ColorRepresentation = 0x00a8ff,
  ) {
    super({ color, opacity: 0.45 });
    this.position.y = LIFT_CELLS * world.info().cell;
    this.update();
  }

  /** Reads the surface again, after an obstacle, a part or a load has changed it. */
  update(): void {
    this.setTriangles(this.world.surface(this.walker));
  }
}

/** Shows a path as a ribbon. It is drawn over all else, since a leg may cut through a hill. */
export class PathHelper extends Overlay {
  /** `width` is in world units. */
  constructor(
    corners: readonly Vector[] = [],
    color: ColorRepresentation = 0xff2060,
    readonly width = 0.15,
  ) {
    super({ color, depthTest: false, side: DoubleSide });
    this.renderOrder = 1;
    this.update(corners);
  }

  /** Shows other corners, such as those of `world.findPath`. */
  update(corners: readonly Vector[]): void {
    const legs = corners.slice(1).flatMap((to, index) => {
      const from = corners[index];
      const heading = Math.atan2(to[0] - from[0], to[2] - from[2]);
      const [x, z] = [Math.cos(heading), -Math.sin(heading)].map((v) => (v * this.width) / 2);
      const beside = (at: Vector, side: number) => [at[0] + side * x, at[1], at[2] + side * z];
      const [a, b, c, d] = [beside(from, -1), beside(to, -1), beside(to, 1), beside(from, 1)];
      return [a, b, c, a, c, d].flat();
    });
    this.setTriangles(new Float32Array(legs));
  }
}
