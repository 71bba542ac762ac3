import {
  Box3,
  BoxGeometry,
  Color,
  Group,
  Matrix4,
  Mesh,
  MeshBasicMaterial,
  MeshLambertMaterial,
  type Raycaster,
  Vector3,
} from "three";
import { type Corners, type Door, type Id, keyOf } from "../protocol";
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
  private readonly shut = new Batch(
    new BoxGeometry(),
    inWorld(new MeshLambertMaterial(), 0.5),
    true,
  );
  private readonly open = new Batch(
    new BoxGeometry(),
    inWorld(new MeshLambertMaterial({ transparent: true, opacity: 0.45 }), 0.5),
  );

  private readonly preview = new Mesh(
    new BoxGeometry(),
    new MeshBasicMaterial({ color: 0xffd21e, transparent: true, opacity: 0.8 }),
  );

  constructor() {
    super();
    this.add(this.shut, this.open, this.preview);
    this.setPreview(null);
  }

  /** Shows where a click would place a door. */
  setPreview(corners: Corners | null) {
    this.preview.visible = corners !== null;
    const box = new Box3().setFromArray(corners?.flat() ?? []);
    box.getSize(this.preview.scale);
    box.getCenter(this.preview.position);
  }

  boxOf(id: Id) {
    const parts = this.doors.filter(({ door }) => keyOf(door.id) === keyOf(id));
    return parts.reduce((all, { box }) => all.union(box), new Box3());
  }

  set(doors: Door[]) {
    this.doors = doors.map((door) => ({ door, box: new Box3().setFromArray(door.box.flat()) }));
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
