import { MathUtils, Vector3 } from "three";
import { box, button, input, isPressed, setPressed, setText, wholeValue } from "../dom";
import type { Flat, Look, Point, Send } from "../protocol";
import { Stroke } from "../scene/lines";
import { NO_CUT, uniforms } from "../scene/materials";
import type { Rig } from "../scene/rig";
import type { Stage } from "../scene/stage";
import type { Terrain } from "../scene/terrain";

/** Chunks are asked for this many degrees past the view, so that they are there when it turns. */
const MARGIN_DEGREES = 16;
/** The cut's slider runs this far each way from the focus. */
const CUT_RANGE = 64;

/** The camera as the world knows it: where it is, how far it sees, its cut, and whether it is frozen. */
export class Sight {
  readonly frustum = new Stroke(0xffb23e, 2, 5);
  /** False until the ground at the start, or at a jump's end, is known. */
  private isPlaced: boolean;
  private frozen: Look | null = null;
  private sent = "";

  constructor(
    private readonly stage: Stage,
    private readonly rig: Rig,
    private readonly terrain: Terrain,
    private readonly send: Send,
  ) {
    this.isPlaced = rig.setPose(location.hash.slice(1));
    addEventListener("hashchange", () => rig.setPose(location.hash.slice(1)));
    setInterval(() => {
      if (this.isPlaced && location.hash !== `#${rig.pose}`)
        history.replaceState(null, "", `#${rig.pose}`);
    }, 1000);
    for (const mode of ["orbit", "fly"]) {
      button(mode).onclick = () => {
        rig.setFlying(mode === "fly");
        setPressed("orbit", !rig.isFlying);
        setPressed("fly", rig.isFlying);
      };
    }
    button("freeze").onclick = () => this.freeze(!isPressed("freeze"));
    input("cut").oninput = () => (input("cutting").checked = true);
    this.centerCut();
  }

  get radius() {
    return wholeValue("radius");
  }

  /** Starts again on a new connection. */
  greet(isSameWorld: boolean) {
    this.sent = "";
    if (!isSameWorld || !this.isPlaced) this.jump(null);
  }

  jump(to: Flat | null) {
    this.freeze(false);
    [this.isPlaced, this.sent] = [false, ""];
    this.send({ type: "jump", to });
  }

  land(ground: Point) {
    this.rig.focus.fromArray(ground);
    this.rig.update(0);
    this.isPlaced = true;
  }

  /** Tells the world of any change. */
  report() {
    if (!input("cutting").checked && !input("cut").matches(":active")) this.centerCut();
    const cut = input("cutting").checked ? input("cut").valueAsNumber : null;
    const live = () => this.look(this.stage.camera.fov + MARGIN_DEGREES);
    const look = { ...(this.frozen ?? live()), radius: this.radius, cut };
    uniforms.cut.value = cut ?? NO_CUT;
    this.stage.setReach(new Vector3(...look.focus), look.radius * 16);
    setText(box("radius-value"), String(look.radius));
    setText(box("cut-value"), String(cut ?? ""));
    if (!this.isPlaced || JSON.stringify(look) === this.sent) return;
    this.sent = JSON.stringify(look);
    this.send({ type: "look", ...look });
  }

  /** Lets the focus settle on the ground after a pan. */
  update(seconds: number) {
    const { rig } = this;
    const height =
      rig.hasPanned && !input("cutting").checked ? this.terrain.heightAt(rig.focus) : undefined;
    if (height !== undefined) rig.focus.y = MathUtils.damp(rig.focus.y, height, 3, seconds);
    rig.hasPanned = height !== undefined && Math.abs(height - rig.focus.y) > 0.5;
  }

  private centerCut() {
    const height = Math.round(this.rig.focus.y) + 2;
    Object.assign(input("cut"), {
      min: height - CUT_RANGE,
      max: height + CUT_RANGE,
      value: height,
    });
  }

  private look(fov: number): Look {
    const { position, aspect } = this.stage.camera;
    const [eye, focus] = [position.toArray(), this.rig.focus.toArray()];
    return { eye, focus, fov, aspect, radius: this.radius, cut: null, frozen: false };
  }

  private freeze(isFrozen: boolean) {
    const [{ camera }, { rig }] = [this.stage, this];
    setPressed("freeze", isFrozen);
    this.frozen = isFrozen ? { ...this.look(camera.fov), frozen: true } : null;
    this.terrain.setDrawn(null);
    this.frustum.visible = isFrozen;
    if (!isFrozen) return;
    const eye = camera.position;
    const [a, b, c, d] = [
      [-1, -1],
      [1, -1],
      [1, 1],
      [-1, 1],
    ].map(([x, y]) =>
      new Vector3(x, y, 0)
        .unproject(camera)
        .sub(eye)
        .setLength(Math.max(rig.distance * 0.8, 40))
        .add(eye),
    );
    this.frustum.set([eye, a, b, eye, c, d, eye, a, d, c, b].flatMap((point) => point.toArray()));
    // Step back and aside, to where the whole of it can be seen.
    button("orbit").click();
    rig.distance = Math.max(rig.distance * 1.8, this.radius * 16 * 2);
    rig.yaw += 0.7;
    rig.pitch = Math.max(rig.pitch, 0.85);
  }
}
