import { Box3, MathUtils, Vector3 } from "three";
import { address } from "../address";
import { box, button, input, isPressed, setPressed, setText, wholeValue } from "../dom";
import type { Fields, Flat, Hello, Look, Send } from "../protocol";
import { Stroke } from "../scene/lines";
import { NO_CUT, uniforms } from "../scene/materials";
import type { Rig } from "../scene/rig";
import type { Stage } from "../scene/stage";
import type { Terrain } from "../scene/terrain";

/** Chunks are asked for this many degrees past the view, so that they are there when it turns. */
const MARGIN_DEGREES = 16;
/** The reach in a level that is not shown whole, in chunks: of voxels, and of any other kind. */
const [USUAL_RADIUS, USUAL_BLOCKS_RADIUS] = [14, 32];
/** The pixels that the panels take at each side of the screen, and at the bottom. */
const [SIDE_PANEL, BOTTOM_PANEL] = [250, 90];
/** A close look is from this many heights of a body. */
const CLOSE_DISTANCE = 16;

/** The camera as the world knows it: where it is, how far it sees, its cut, and whether it is frozen. */
export class Sight {
  readonly frustum = new Stroke(0xffb23e, 2, 5);
  private hello?: Hello;
  /** What can be seen of the level from above. */
  private readonly level = new Box3();
  /** The camera that is left behind, and how to return to it. */
  private frozen: { look: Look; pose: string; wasFlying: boolean } | null = null;
  private sent = "";

  constructor(
    private readonly stage: Stage,
    private readonly rig: Rig,
    private readonly terrain: Terrain,
    private readonly send: Send,
  ) {
    addEventListener("hashchange", ({ newURL }) => rig.setPose(new URL(newURL).hash.slice(1)));
    button("orbit").onclick = () => this.setFlying(false);
    button("fly").onclick = () => this.setFlying(true);
    button("freeze").onclick = () => (this.frozen ? this.thaw() : this.freeze());
    button("frame").onclick = () => this.frame();
    button("home").onclick = () => this.jump(null);
    input("cut").oninput = () => (input("cutting").checked = true);
    input("cutting").onchange = () =>
      this.setCut(input("cutting").checked ? Math.floor(rig.focus.y + this.bodyHeight) : null);
  }

  get radius() {
    return wholeValue("radius");
  }

  /** Takes the view from the address, or else frames the level and uncovers the hero. */
  greet(hello: Hello) {
    const [last, showedAll] = [this.hello, this.hello && this.radius === this.wholeRadius()];
    this.hello = hello;
    this.sent = "";
    this.level.setFromArray([...hello.level.min, ...hello.level.max]).expandByScalar(0.5);
    input("radius").max = String(hello.maxRadius);
    button("freeze").hidden = hello.kind !== "voxels";
    box("ceilings-option").hidden = hello.kind !== "mesh";
    const isRuled = hello.kind === "mesh" || hello.kind === "square_tiles";
    uniforms.gridStep.value = !isRuled ? 0 : hello.kind === "mesh" ? 1 / hello.unit : 1;
    if (last && hello.keepsLevel) {
      if (showedAll) input("radius").valueAsNumber = this.wholeRadius();
      return;
    }
    this.thaw();
    const [reach, cut] = ["reach", "cut"].map((name) => address.numbers(name, 1)?.[0]);
    const ceilings = address.get("ceilings");
    input("ceilings").checked = ceilings ? ceilings === "1" : !hello.hidesCeilings;
    const usualRadius = hello.framesLevel ? this.wholeRadius() : USUAL_RADIUS;
    this.setFlying(address.get("fly") !== null);
    if (this.rig.setPose(address.pose)) this.setCut(cut ?? null);
    else {
      this.setCut(cut ?? hello.cut);
      if (hello.framesLevel) this.frame();
      else this.rig.focus.fromArray(hello.start);
    }
    input("radius").valueAsNumber = reach ?? usualRadius;
    this.rig.update(0);
  }

  /** Asks for the ground at a point of the map, or else for the hero. */
  jump(to: Flat | null) {
    this.send({ type: "jump", to });
  }

  land({ at, cut, isHero }: NonNullable<Fields["landing"]>) {
    this.thaw();
    this.rig.focus.fromArray(at);
    this.rig.hasPanned = false;
    if (isHero) this.lookAt(this.rig.focus);
    if (cut !== null || at[1] >= (this.cut ?? Infinity)) this.setCut(cut);
    this.rig.update(0);
  }

  /** Moves close to a point. */
  lookAt(point: Vector3) {
    this.thaw();
    this.rig.focus.copy(point);
    this.rig.distance = Math.min(this.rig.distance, CLOSE_DISTANCE * this.bodyHeight);
  }

  /** Tells the world and the address of any change. */
  report() {
    if (!this.hello) return;
    const { cut, radius, hello, rig } = this;
    const live = () => this.look(this.stage.camera.fov + MARGIN_DEGREES);
    const look = { ...(this.frozen?.look ?? live()), radius, cut };
    const [focus, showsCeilings] = [new Vector3(...look.focus), input("ceilings").checked];
    const { min, max } = this.level;
    const farthest = Math.hypot(
      Math.max(focus.x - min.x, max.x - focus.x),
      Math.max(focus.z - min.z, max.z - focus.z),
    );
    const holdsLevel = hello.level.isWhole && farthest <= 16 * radius;
    this.stage.setReach(focus, holdsLevel ? farthest + 32 : 16 * radius, holdsLevel);
    this.spanCut(cut);
    uniforms.cut.value = cut ?? NO_CUT;
    uniforms.hidesCeilings.value = hello.kind === "mesh" && !showsCeilings;
    setText(box("radius-value"), String(Math.round(16 * radius * hello.unit)));
    setText(box("cut-value"), cut === null ? "" : String(+(cut * hello.unit).toFixed(2)));

    address.pose = this.frozen?.pose ?? rig.pose;
    address.set("reach", String(radius));
    address.set("cut", cut === null ? null : String(cut));
    address.set("fly", (this.frozen?.wasFlying ?? rig.isFlying) ? "" : null);
    address.set("ceilings", showsCeilings === hello.hidesCeilings ? String(+showsCeilings) : null);
    if (JSON.stringify(look) === this.sent) return;
    this.sent = JSON.stringify(look);
    this.send({ type: "look", ...look });
  }

  /** Lets the focus settle on the ground after a pan. */
  update(seconds: number) {
    const { rig } = this;
    const height =
      rig.hasPanned && this.cut === null ? this.terrain.heightAt(rig.focus) : undefined;
    if (height !== undefined) rig.focus.y = MathUtils.damp(rig.focus.y, height, 3, seconds);
    rig.hasPanned = height !== undefined && Math.abs(height - rig.focus.y) > 0.5;
  }

  private get bodyHeight() {
    return this.hello?.occupantSize[1] ?? 2;
  }

  private get cut() {
    return input("cutting").checked ? input("cut").valueAsNumber : null;
  }

  private setCut(cut: number | null) {
    this.spanCut(cut);
    input("cutting").checked = cut !== null;
    if (cut !== null) input("cut").valueAsNumber = cut;
  }

  /** Has the slider run over the level's heights, and rest at the top while nothing is cut. */
  private spanCut(cut: number | null) {
    const { lowestFloor = 0, isWhole = true } = this.hello?.level ?? {};
    const seen = isWhole ? { min: Infinity, max: -Infinity } : this.terrain.heights;
    const min = Math.floor(Math.min(lowestFloor, seen.min, cut ?? Infinity));
    const max = Math.ceil(Math.max(this.level.max.y, seen.max, cut ?? -Infinity));
    Object.assign(input("cut"), { min, max });
    if (cut === null) input("cut").valueAsNumber = max;
  }

  /** The reach from which the whole level shows, wherever in it the focus is. */
  private wholeRadius() {
    if (!this.hello?.level.isWhole)
      return this.hello?.kind === "voxels" ? USUAL_RADIUS : USUAL_BLOCKS_RADIUS;
    const across = this.level.getSize(new Vector3()).length();
    return Math.min(Math.ceil(across / 16) + 2, this.hello.maxRadius);
  }

  /** Shows as much of the level as a camera can reach. */
  private frame() {
    if (!this.hello) return;
    const [{ rig }, radius, isMap] = [this, this.wholeRadius(), this.hello.kind.endsWith("tiles")];
    this.thaw();
    this.setFlying(false);
    input("radius").valueAsNumber = radius;
    const bounds = this.level.clone();
    bounds.max.y = Math.min(bounds.max.y, this.cut ?? Infinity);
    bounds.min.y = Math.min(bounds.min.y, bounds.max.y - this.bodyHeight);
    const size = bounds.getSize(new Vector3());
    const middle = bounds.getCenter(new Vector3());
    if (!this.hello.level.isWhole) {
      middle.fromArray(this.hello.start);
      size.clampScalar(0, 16 * radius);
    }
    // A map is seen as its editor shows it, and any other level from its long side.
    rig.yaw = MathUtils.degToRad(isMap ? 0 : size.z > 1.2 * size.x ? 70 : 20);
    rig.pitch = MathUtils.degToRad(isMap ? 70 : 52);
    rig.frame(bounds.setFromCenterAndSize(middle, size), {
      x: Math.max(1 - (2 * SIDE_PANEL) / innerWidth, 0.4),
      y: Math.max(1 - (2 * BOTTOM_PANEL) / innerHeight, 0.4),
    });
  }

  private setFlying(isFlying: boolean) {
    this.rig.setFlying(isFlying);
    setPressed("orbit", !isFlying);
    setPressed("fly", isFlying);
  }

  private look(fov: number): Look {
    const { position, aspect } = this.stage.camera;
    const [eye, focus] = [position.toArray(), this.rig.focus.toArray()];
    return { eye, focus, fov, aspect, radius: this.radius, cut: null, frozen: false };
  }

  private freeze() {
    const [{ camera }, { rig }] = [this.stage, this];
    const look = { ...this.look(camera.fov), frozen: true };
    this.frozen = { look, pose: rig.pose, wasFlying: isPressed("fly") };
    setPressed("freeze", true);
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
    this.setFlying(false);
    rig.distance = Math.max(rig.distance * 1.8, this.radius * 16 * 2);
    rig.yaw += 0.7;
    rig.pitch = Math.max(rig.pitch, 0.85);
  }

  /** Returns to the frozen camera, if there is one. */
  private thaw() {
    if (!this.frozen) return;
    this.setFlying(this.frozen.wasFlying);
    this.rig.setPose(this.frozen.pose);
    this.frozen = null;
    setPressed("freeze", false);
    this.terrain.setDrawn(null);
    this.frustum.visible = false;
  }
}
