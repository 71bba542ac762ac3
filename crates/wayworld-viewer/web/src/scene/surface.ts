import { BufferAttribute, BufferGeometry, Color, Group, Mesh } from "three";
import type { Frame, Hello } from "../protocol";
import { paint } from "./materials";

/** Three corners, an island's rank by area, and 1 on the back of a ceiling. */
const ROW = 11;
const WALKABLE = 0x12b5ea;
/** The largest island has the first, and the others take turns at the rest. */
const ISLANDS = [
  WALKABLE,
  0xff7a2f,
  0x9d5cff,
  0xffe234,
  0xff4f8b,
  0x22d67a,
  0xd02020,
  0x2440e0,
].map((hex) => new Color(hex));

/** The ground that a body can stand on, in one colour or in one for each island. */
export class Surface extends Group {
  /** The part that is hidden with a mesh's ceilings. */
  readonly onCeilings = new Group();
  private readonly held = new Map<string, Mesh[]>();
  private readonly material = paint(0.55, 0.6);

  constructor() {
    super();
    this.add(this.onCeilings);
  }

  greet({ kind, cell }: Hello) {
    // It follows smooth ground only roughly.
    this.position.y = ["mesh", "heightmap"].includes(kind) ? 0.28 * cell : 0.02;
  }

  show(walkable: boolean, islands: boolean) {
    this.visible = walkable || islands;
    this.material.color.set(islands ? 0xffffff : WALKABLE);
    this.material.needsUpdate = this.material.vertexColors !== islands;
    this.material.vertexColors = islands;
  }

  apply(frame: Frame) {
    for (const { corner, rows } of frame.fields.surface ?? []) {
      this.drop(corner.join());
      const floats = frame.floats(rows);
      const meshes = [this, this.onCeilings].flatMap((parent, isOnCeiling) => {
        const geometry = build(floats, isOnCeiling);
        const mesh = geometry && new Mesh(geometry, this.material);
        if (mesh) parent.add(mesh);
        return mesh ?? [];
      });
      this.held.set(corner.join(), meshes);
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

function build(rows: Float32Array, isOnCeiling: number) {
  const starts: number[] = [];
  for (let at = 0; at < rows.length; at += ROW) if (rows[at + 10] === isOnCeiling) starts.push(at);
  if (starts.length === 0) return null;
  const [positions, colors] = [
    new Float32Array(9 * starts.length),
    new Uint8Array(9 * starts.length),
  ];
  starts.forEach((at, triangle) => {
    const rank = rows[at + 9];
    const { r, g, b } = ISLANDS[rank && 1 + ((rank - 1) % (ISLANDS.length - 1))];
    positions.set(rows.subarray(at, at + 9), 9 * triangle);
    for (let to = 9 * triangle; to < 9 * triangle + 9; to += 3)
      [colors[to], colors[to + 1], colors[to + 2]] = [255 * r, 255 * g, 255 * b];
  });
  return new BufferGeometry()
    .setAttribute("position", new BufferAttribute(positions, 3))
    .setAttribute("color", new BufferAttribute(colors, 3, true));
}
