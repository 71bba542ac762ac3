import {
  Color,
  ConeGeometry,
  CylinderGeometry,
  Group,
  IcosahedronGeometry,
  MathUtils,
  Matrix4,
  Mesh,
  MeshBasicMaterial,
  MeshLambertMaterial,
  Vector3,
} from "three";
import { Batch } from "./batch";
import { inWorld, uniforms } from "./materials";

const ROW = 6;
const [WALKING, HERO] = [1, 4];
const SKIN = new Color(0xf6d7b8);
/** By state: idle, walking, waiting, stuck, the hero. Walkers take one of `COATS` instead. */
const STATES = [0xf2f2ee, 0, 0xffd84a, 0xf0281e, 0xffa51e].map((hex) => new Color(hex));
const COATS = [0x2f6df0, 0x8a4be0, 0x18a8d8, 0xe0509c, 0x3d48c8].map((hex) => new Color(hex));
/** A longer move between two frames is a teleport. */
const LONGEST_STRIDE = 12;

/** The crowd, which glides from one frame's poses to the next. */
export class Agents extends Group {
  rows: Float32Array = new Float32Array();
  hero: Vector3 | null = null;
  /** `x, y, z, heading` for each row, as it was drawn when the row came. */
  private before = new Float32Array();
  private receivedAt = 0;
  private gap = 50;
  private readonly cloth = inWorld(new MeshLambertMaterial({ flatShading: true }), 1000);
  private readonly bodies = new Batch(
    new CylinderGeometry(0.2, 0.42, 1.25, 5).translate(0, 0.62, 0),
    this.cloth,
    true,
  );
  private readonly heads = new Batch(
    new IcosahedronGeometry(0.29).translate(0, 1.5, 0.06),
    this.cloth,
    true,
  );
  private readonly marker = new Mesh(
    new ConeGeometry(0.55, 1.1, 4).rotateX(Math.PI).translate(0, 3, 0),
    new MeshBasicMaterial({ color: STATES[HERO], depthTest: false, transparent: true }),
  );

  constructor() {
    super();
    this.add(this.bodies, this.heads, this.marker);
  }

  /** Takes rows of `index, x, y, z, heading, state`, in order of index. */
  apply(rows: Float32Array, now: number) {
    const [before, part] = [new Float32Array(rows.length), this.progress(now)];
    this.hero = null;
    for (let at = 0, old = 0; at < rows.length; at += ROW) {
      while (this.rows[old] < rows[at]) old += ROW;
      const stride = Math.hypot(
        this.rows[old + 1] - rows[at + 1],
        this.rows[old + 3] - rows[at + 3],
      );
      const isKnown = this.rows[old] === rows[at] && stride < LONGEST_STRIDE;
      for (let i = 1; i < 5; i++)
        before[at + i] = isKnown ? this.between(old + i, part) : rows[at + i];
      // Turn the short way round.
      before[at + 4] += 2 * Math.PI * Math.round((rows[at + 4] - before[at + 4]) / (2 * Math.PI));
      if (rows[at + 5] === HERO) this.hero = new Vector3().fromArray(rows, at + 1);
    }
    this.gap += (Math.min(now - this.receivedAt, 250) - this.gap) * 0.1;
    [this.rows, this.before, this.receivedAt] = [rows, before, now];
  }

  update(now: number, size: number) {
    const [{ rows }, part, matrix] = [this, this.progress(now), new Matrix4()];
    const scale = new Vector3().setScalar(size);
    this.bodies.begin(rows.length / ROW);
    this.heads.begin(rows.length / ROW);
    this.marker.visible = this.hero !== null;
    for (let at = 0; at < rows.length; at += ROW) {
      const [x, y, z] = [
        this.between(at + 1, part),
        this.between(at + 2, part),
        this.between(at + 3, part),
      ];
      const state = rows[at + 5];
      if (state === HERO) this.marker.position.set(x, y, z);
      if (y > uniforms.cut.value - 0.01) continue;
      matrix
        .makeRotationY(this.between(at + 4, part))
        .scale(scale)
        .setPosition(x, y, z);
      this.bodies.put(matrix, state === WALKING ? COATS[rows[at] % COATS.length] : STATES[state]);
      this.heads.put(matrix, SKIN);
    }
  }

  /** It runs a little behind, so that a late frame doesn't stop everyone. */
  private progress(now: number) {
    return MathUtils.clamp((now - this.receivedAt) / (1.5 * this.gap), 0, 1);
  }

  private between(at: number, part: number) {
    return MathUtils.lerp(this.before[at], this.rows[at], part);
  }
}
