import {
  Box3,
  BoxGeometry,
  Color,
  Group,
  Matrix4,
  MeshLambertMaterial,
  type Raycaster,
  Vector3,
} from "three";
import type { Door } from "../protocol";
import { Batch } from "./batch";
import { inWorld } from "./materials";

const COLORS = {
  open: new Color(0x3ddc84),
  closed: new Color(0xe0382c),
  locked: new Color(0x9b4de0),
};

/** Doors as slabs: solid when they are shut, and see-through when open. */
export class Doors extends Group {
  doors: { door: Door; box: Box3 }[] = [];
  private readonly shut = new Batch(new BoxGeometry(), inWorld(new MeshLambertMaterial(), 2), true);
  private readonly open = new Batch(
    new BoxGeometry(),
    inWorld(new MeshLambertMaterial({ transparent: true, opacity: 0.45 }), 2),
  );

  constructor() {
    super();
    this.add(this.shut, this.open);
  }

  set(doors: Door[], cell: number) {
    this.doors = doors.map((door) => ({ door, box: slab(door, cell) }));
    this.shut.begin(doors.length);
    this.open.begin(doors.length);
    for (const { door, box } of this.doors) {
      const matrix = new Matrix4()
        .scale(box.getSize(new Vector3()))
        .setPosition(box.getCenter(new Vector3()));
      (door.state === "open" ? this.open : this.shut).put(matrix, COLORS[door.state]);
    }
  }

  pick({ ray }: Raycaster) {
    const hits = this.doors.flatMap(({ door, box }) => {
      const point = ray.intersectBox(box, new Vector3());
      return point ? [{ door, distance: point.distanceTo(ray.origin) }] : [];
    });
    return hits.sort((a, b) => a.distance - b.distance).at(0);
  }
}

function slab({ min, max }: Door, cell: number) {
  const box = new Box3().setFromArray([...min, ...max]);
  const size = box.getSize(new Vector3());
  const [x, z] = size.x > size.z ? [0.5, 0.22] : size.x < size.z ? [0.22, 0.5] : [0.48, 0.48];
  box.max.y = Math.max(box.max.y, box.min.y + (size.y > 0 ? 3.2 : 2));
  return box.expandByVector(new Vector3(x * cell, 0, z * cell));
}
