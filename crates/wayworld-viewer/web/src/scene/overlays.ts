import {
  BoxGeometry,
  BufferGeometry,
  CircleGeometry,
  Color,
  Group,
  Matrix4,
  MeshBasicMaterial,
  PlaneGeometry,
  Vector3,
} from "three";
import type { Frame, Hello } from "../protocol";
import { Batch } from "./batch";
import { ring, Stroke } from "./lines";
import { inWorld, paint } from "./materials";

const MARKS = ["occupancy", "lattice", "flow", "portals"] as const;
type Marks = (typeof MARKS)[number];

const colors = (...hexes: number[]) => hexes.map((hex) => new Color(hex));
const [OPEN, LONG, CLOSED, PORTAL] = colors(0xffffff, 0x27496b, 0xff2a1e, 0xff2fb0);
const OCCUPANTS = colors(0xff8a1e, 0xc653ff);

const FLOW = colors(0xfff3a0, 0xff8a2a, 0xc2257a, 0x2b1c8f);

/** From light at the goal to dark far from it. */
function flowColor(cost: number, color: Color) {
  const along = 0.999 * Math.tanh(cost / 50) * (FLOW.length - 1);
  return color.lerpColors(FLOW[Math.floor(along)], FLOW[Math.floor(along) + 1], along % 1);
}

const flat = (shape: BufferGeometry) => shape.rotateX(-Math.PI / 2);

/** What searches see, drawn on the land. Flat marks point along +X until they are turned. */
export class Overlays extends Group {
  private readonly batches: Record<Marks, Batch>;
  private readonly rim = new Stroke(0x27496b, 2, 0);
  private readonly rimSwitch = new Group().add(this.rim);
  /** The nodes that the lattice is yet to be built from. The flow field gets them sent too. */
  private nodes: Float32Array | null = null;
  /** How far marks are lifted, so that they clear a slope. */
  private readonly lift: number;
  private readonly directions: number;
  private readonly placing = new Matrix4();
  private readonly stretch = new Vector3();

  constructor(private readonly hello: Hello) {
    super();
    const isHex = hello.lattice === "hex";
    const cell = () =>
      flat(isHex ? new CircleGeometry(0.53, 6, Math.PI / 6) : new PlaneGeometry(0.92, 0.92));
    const corners = [
      [0.48, 0],
      [-0.36, -0.26],
      [-0.2, 0],
      [0.48, 0],
      [-0.2, 0],
      [-0.36, 0.26],
    ];
    const arrow = new BufferGeometry().setFromPoints(corners.map(([x, z]) => new Vector3(x, 0, z)));
    this.lift = ["mesh", "heightmap"].includes(hello.kind) ? 0.3 * hello.cell : 0.03;
    this.directions = isHex ? 12 : 8;
    this.batches = {
      occupancy: new Batch(cell().scale(1.1, 1, 1.1), paint(0.95, 0.5)),
      lattice: new Batch(flat(new PlaneGeometry().translate(0.5, 0, 0)), paint(0.8, 0.5)),
      flow: new Batch(arrow, paint(1, 0.5)),
      portals: new Batch(
        new BoxGeometry().translate(0.5, 0.5, 0),
        inWorld(new MeshBasicMaterial(), 2),
      ),
    };
    Object.values(this.batches).forEach((layer, order) =>
      this.add(Object.assign(layer, { renderOrder: order + 1 })),
    );
    this.add(this.rimSwitch);
  }

  show(wanted: Record<Marks, boolean>) {
    for (const name of MARKS) this.batches[name].visible = wanted[name];
    this.rimSwitch.visible = wanted.lattice || wanted.flow;
    this.drawLattice();
  }

  release() {
    this.removeFromParent();
    for (const layer of Object.values(this.batches)) layer.release();
  }

  apply(frame: Frame) {
    const { nodes, rim, portals, flow, occupancy } = frame.fields;
    if (nodes) this.nodes = frame.floats(nodes);
    this.drawLattice();
    if (rim !== undefined) this.rim.set(rim ? ring(new Vector3(...rim.middle), rim.radius) : []);
    if (portals) this.drawPortals(frame.floats(portals));
    if (flow) this.drawFlow(frame.floats(flow));
    if (occupancy) this.drawOccupancy(frame.floats(occupancy));
  }

  /** A mark at a row's position, turned from +X towards +Z and stretched by a number of cells. */
  private mark(rows: Float32Array, at: number, angle = 0, length = 1, width = 1, height = 1) {
    const { cell } = this.hello;
    this.stretch.set(length * cell, height * cell, width * cell);
    return this.placing
      .makeRotationY(-angle)
      .scale(this.stretch)
      .setPosition(rows[at], rows[at + 1] + this.lift, rows[at + 2]);
  }

  /** Each node draws its half of a short step, so a one-way step is half a line. Long ones are stubs. */
  private drawLattice() {
    const [{ lattice }, rows] = [this.batches, this.nodes];
    if (!rows || !lattice.visible) return;
    this.nodes = null;
    lattice.begin((rows.length / 5) * this.directions);
    for (let at = 0; at < rows.length; at += 5) {
      for (let way = 0; way < this.directions; way++) {
        if (!((rows[at + 3] >> way) & 1)) continue;
        const [isLong, isOpen] = [way & 1, (rows[at + 4] >> way) & 1];
        const mark = this.mark(
          rows,
          at,
          (2 * Math.PI * way) / this.directions,
          isLong ? 0.26 : 0.5,
          isOpen ? (isLong ? 0.04 : 0.06) : 0.13,
        );
        lattice.put(mark, isOpen ? (isLong ? LONG : OPEN) : CLOSED);
      }
    }
  }

  private drawPortals(rows: Float32Array) {
    this.batches.portals.begin(rows.length / 3);
    for (let at = 0; at < rows.length; at += 6) {
      const [dx, dz] = [rows[at + 3] - rows[at], rows[at + 5] - rows[at + 2]];
      const [angle, length] = [Math.atan2(dz, dx), Math.hypot(dx, dz) / this.hello.cell];
      this.batches.portals.put(this.mark(rows, at, angle, -0.3, -0.3, 1.4), PORTAL);
      this.batches.portals.put(this.mark(rows, at, angle, length, 0.3, 0.2), OPEN);
    }
  }

  private drawFlow(rows: Float32Array) {
    const color = new Color();
    this.batches.flow.begin(rows.length / 7);
    for (let at = 0; at < rows.length; at += 7) {
      const angle = Math.atan2(rows[at + 5] - rows[at + 2], rows[at + 3] - rows[at]);
      this.batches.flow.put(this.mark(rows, at, angle), flowColor(rows[at + 6], color));
    }
  }

  private drawOccupancy(rows: Float32Array) {
    this.batches.occupancy.begin(rows.length / 4);
    for (let at = 0; at < rows.length; at += 4)
      this.batches.occupancy.put(this.mark(rows, at), OCCUPANTS[rows[at + 3]]);
  }
}
