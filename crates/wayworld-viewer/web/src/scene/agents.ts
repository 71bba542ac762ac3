import {
  BoxGeometry,
  BufferGeometry,
  type Camera,
  Color,
  CylinderGeometry,
  Group,
  IcosahedronGeometry,
  MathUtils,
  Matrix4,
  MeshLambertMaterial,
  type Raycaster,
  Vector3,
} from "three";
import type { Frame, Hello, Occupant } from "../protocol";
import { Batch } from "./batch";
import { Stroke } from "./lines";
import { inWorld, paint, uniforms } from "./materials";
import { Pin } from "./pin";

/** Where each of an agent's floats is in its row. The position is first, at 1. */
const [INDEX, HEADING, ROLE, RADIUS, HEIGHT, VELOCITY] = [0, 4, 5, 6, 7, 8];
export const AGENT_FLOATS = 10;
const [WALKING, HERO] = [1, 4];
const [SKIN, OWN, ARROW] = [0xf6d7b8, 0xb02cff, 0x12233c].map((hex) => new Color(hex));
/** By role: idle, walking, waiting, stuck, the hero, another character. Walkers take one of `COATS`. */
const ROLES = [0xf2f2ee, 0, 0xffd84a, 0xf0281e, 0xffa51e, 0x0f8a4c].map((hex) => new Color(hex));
const COATS = [0x2f6df0, 0x5a7fd8, 0x18a8d8, 0xe0509c, 0x3d48c8].map((hex) => new Color(hex));
/** A longer move between two frames is a teleport. */
const LONGEST_STRIDE = 12;
/** An arrow is as long as the way that its agent makes in this time. */
const ARROW_SECONDS = 0.6;

const ARROW_CORNERS = [
  [0, -0.12, 0, 0.12, 0.7, 0.12],
  [0, -0.12, 0.7, 0.12, 0.7, -0.12],
  [0.7, -0.5, 0.7, 0.5, 1, 0],
].flat();

export type Picked = { feet: Vector3; distance: number } & (
  { agent: number } | { occupant: Occupant }
);

/** The crowd, which glides from one frame's poses to the next, and the game's own occupants. */
export class Agents extends Group {
  rows: Float32Array = new Float32Array();
  hero: Vector3 | null = null;
  private occupants: Occupant[] = [];
  private occupantSize: Hello["occupantSize"] = [0.35, 2];
  /** The position and heading of each row, as it was drawn when the row came. */
  private before = new Float32Array();
  private receivedAt = 0;
  private gap = 50;
  /** How far along the last drawing was, from the poses before to those of the rows. */
  private drawnProgress = 1;
  private readonly cloth = inWorld(new MeshLambertMaterial({ flatShading: true }), 1000);
  private readonly bodies = new Batch(
    new CylinderGeometry(0.55, 1, 1, 8).translate(0, 0.5, 0),
    this.cloth,
    true,
  );
  private readonly heads = new Batch(
    new IcosahedronGeometry(1).translate(0, -1, 0.2),
    this.cloth,
    true,
  );
  private readonly statics = new Batch(new BoxGeometry(2, 1, 2).translate(0, 0.5, 0), this.cloth);
  private readonly arrows = new Batch(
    new BufferGeometry().setFromPoints(
      ARROW_CORNERS.flatMap((x, at) => (at % 2 ? [] : new Vector3(x, 0, ARROW_CORNERS[at + 1]))),
    ),
    paint(0.9, 1),
  );
  private readonly paths = new Stroke(0x1c56d8, 1.5);
  /** The paths and velocities. */
  readonly motion = new Group().add(this.arrows, this.paths);
  private readonly marker = new Pin("pointer", ROLES[HERO].getHex());

  constructor() {
    super();
    this.add(this.bodies, this.heads, this.statics, this.motion, this.marker);
  }

  greet({ occupantSize }: Hello) {
    this.occupantSize = occupantSize;
    this.motion.position.y = occupantSize[1] / 12;
  }

  /** Whether anyone is still on the way to their pose. */
  get isGliding() {
    return this.drawnProgress < 1;
  }

  apply(frame: Frame, now: number) {
    const { agents, paths, occupants } = frame.fields;
    this.occupants = occupants ?? this.occupants;
    if (paths) this.paths.setSegments(frame.floats(paths));
    if (agents) this.setRows(frame.floats(agents), now);
  }

  update(now: number, camera: Camera) {
    const [{ rows }, part, matrix] = [this, this.progress(now), new Matrix4()];
    const [feet, size, count] = [new Vector3(), new Vector3(), rows.length / AGENT_FLOATS];
    const draw = (heading: number, radius: number, height: number, color: Color) => {
      const head = Math.min(0.8 * radius, 0.15 * height);
      size.set(radius, height - 1.8 * head, radius);
      this.bodies.put(matrix.makeRotationY(heading).scale(size).setPosition(feet), color);
      matrix.makeRotationY(heading).scale(size.setScalar(head));
      this.heads.put(matrix.setPosition(feet.x, feet.y + height, feet.z), SKIN);
    };
    for (const batch of [this.bodies, this.heads, this.statics, this.arrows])
      batch.begin(count + this.occupants.length);
    this.drawnProgress = part;
    this.marker.visible = this.hero !== null;
    for (let at = 0; at < rows.length; at += AGENT_FLOATS) {
      const [role, radius, height] = [rows[at + ROLE], rows[at + RADIUS], rows[at + HEIGHT]];
      feet.set(this.between(at + 1, part), this.between(at + 2, part), this.between(at + 3, part));
      if (role === HERO) this.marker.position.copy(feet).y += height;
      if (isCutAway(feet)) continue;
      const color = role === WALKING ? COATS[rows[at + INDEX] % COATS.length] : ROLES[role];
      draw(this.between(at + HEADING, part), radius, height, color);
      const [x, z] = [rows[at + VELOCITY], rows[at + VELOCITY + 1]];
      if (!this.motion.visible || (x === 0 && z === 0)) continue;
      size.set(radius + ARROW_SECONDS * Math.hypot(x, z), 1, 1.5 * radius);
      this.arrows.put(matrix.makeRotationY(-Math.atan2(z, x)).scale(size).setPosition(feet), ARROW);
    }
    const [radius, height] = this.occupantSize;
    for (const { at, isStatic } of this.occupants) {
      if (isCutAway(feet.fromArray(at))) continue;
      if (isStatic)
        this.statics.put(matrix.makeScale(radius, height / 2, radius).setPosition(feet), OWN);
      else draw(0, radius, height, OWN);
    }
    this.marker.update(camera);
  }

  /** The first agent or occupant that a ray passes through, or within a few pixels of. */
  pick({ ray }: Raycaster) {
    const [{ rows }, hits] = [this, [] as Picked[]];
    const test = (feet: Vector3, radius: number, height: number) => {
      const [top, met] = [feet.clone().setY(feet.y + height), new Vector3()];
      const gap = Math.sqrt(ray.distanceSqToSegment(feet, top, met));
      const distance = met.distanceTo(ray.origin);
      const isHit = gap <= Math.max(radius, 0.005 * distance) && !isCutAway(feet);
      return isHit ? { feet, distance: distance - radius } : undefined;
    };
    for (let at = 0; at < rows.length; at += AGENT_FLOATS) {
      const hit = test(new Vector3().fromArray(rows, at + 1), rows[at + RADIUS], rows[at + HEIGHT]);
      if (hit) hits.push({ ...hit, agent: rows[at + INDEX] });
    }
    for (const occupant of this.occupants) {
      const hit = test(new Vector3(...occupant.at), ...this.occupantSize);
      if (hit) hits.push({ ...hit, occupant });
    }
    return hits.sort((a, b) => a.distance - b.distance).at(0);
  }

  /** The rows are in order of index. */
  private setRows(rows: Float32Array, now: number) {
    const [before, part] = [new Float32Array(rows.length), this.progress(now)];
    this.hero = null;
    for (let at = 0, old = 0; at < rows.length; at += AGENT_FLOATS) {
      while (this.rows[old + INDEX] < rows[at + INDEX]) old += AGENT_FLOATS;
      const stride = Math.hypot(
        this.rows[old + 1] - rows[at + 1],
        this.rows[old + 3] - rows[at + 3],
      );
      const isKnown = this.rows[old + INDEX] === rows[at + INDEX] && stride < LONGEST_STRIDE;
      for (let i = 1; i <= HEADING; i++)
        before[at + i] = isKnown ? this.between(old + i, part) : rows[at + i];
      // Turn the short way round.
      const turns = (rows[at + HEADING] - before[at + HEADING]) / (2 * Math.PI);
      before[at + HEADING] += 2 * Math.PI * Math.round(turns);
      if (rows[at + ROLE] === HERO) this.hero = new Vector3().fromArray(rows, at + 1);
    }
    this.gap += (Math.min(now - this.receivedAt, 250) - this.gap) * 0.1;
    [this.rows, this.before, this.receivedAt] = [rows, before, now];
  }

  /** It runs a little behind, so that a late frame doesn't stop everyone. */
  private progress(now: number) {
    return MathUtils.clamp((now - this.receivedAt) / (1.5 * this.gap), 0, 1);
  }

  private between(at: number, part: number) {
    return MathUtils.lerp(this.before[at], this.rows[at], part);
  }
}

const isCutAway = (feet: Vector3) => feet.y > uniforms.cut.value - 0.01;
