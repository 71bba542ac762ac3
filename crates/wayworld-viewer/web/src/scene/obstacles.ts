import {
  Box3,
  BufferAttribute,
  BufferGeometry,
  DoubleSide,
  Group,
  Mesh,
  MeshLambertMaterial,
  type Raycaster,
} from "three";
import { type Frame, type Id, keyOf, type Obstacle } from "../protocol";
import { inWorld } from "./materials";

const surface = (color: number, opacity: number) =>
  inWorld(
    new MeshLambertMaterial({
      color,
      opacity,
      transparent: opacity < 1,
      flatShading: true,
      side: DoubleSide,
      // One that can be stood on is in the level too.
      polygonOffset: true,
      polygonOffsetFactor: -1,
    }),
    0.5,
  );
const [SOLID, WALKABLE, CLIMBABLE] = [
  surface(0xa8632a, 1),
  surface(0x6fa8a0, 0.6),
  surface(0xffc400, 0.5),
];

export interface HeldObstacle {
  mesh: Mesh;
  obstacle?: Obstacle;
}

/** The shapes that the game or the user has put in the way. */
export class Obstacles extends Group {
  /** The one that the pointer holds, which is ahead of the world's. */
  dragged: HeldObstacle | null = null;
  private readonly held = new Map<string, HeldObstacle>();

  apply(frame: Frame) {
    const { shapes, obstacles } = frame.fields;
    for (const { id, corners } of shapes ?? []) {
      const points = new BufferAttribute(frame.floats(corners), 3);
      const mesh = new Mesh(new BufferGeometry().setAttribute("position", points));
      this.drop(keyOf(id));
      this.held.set(keyOf(id), { mesh });
      this.add(mesh);
    }
    if (!obstacles) return;
    const listed = new Map(obstacles.map((obstacle) => [keyOf(obstacle.id), obstacle]));
    for (const [key, held] of this.held) {
      held.obstacle = listed.get(key);
      if (!held.obstacle) this.drop(key);
      else if (held !== this.dragged) place(held);
    }
  }

  reset() {
    for (const key of this.held.keys()) this.drop(key);
  }

  boxOf(id: Id) {
    const held = this.held.get(keyOf(id));
    return held ? new Box3().setFromObject(held.mesh) : new Box3();
  }

  pick(ray: Raycaster) {
    const hit = ray.intersectObjects(this.children).at(0);
    const held = [...this.held.values()].find(({ mesh }) => mesh === hit?.object);
    return hit && held?.obstacle && { ...hit, held, obstacle: held.obstacle };
  }

  private drop(key: string) {
    this.held.get(key)?.mesh.removeFromParent().geometry.dispose();
    this.held.delete(key);
  }
}

function place({ mesh, obstacle }: HeldObstacle) {
  if (!obstacle) return;
  mesh.position.fromArray(obstacle.position);
  mesh.quaternion.fromArray(obstacle.rotation);
  mesh.scale.fromArray(obstacle.scale);
  mesh.material = obstacle.isWalkable ? WALKABLE : obstacle.isClimbable ? CLIMBABLE : SOLID;
  mesh.updateMatrixWorld();
}
