import { type Box3, MathUtils, type PerspectiveCamera, Vector3 } from "three";
import { onKey } from "../dom";

const { clamp, degToRad, radToDeg } = MathUtils;
const RADIANS_A_PIXEL = 0.005;
/** A press that moves no farther is a click. */
const CLICK_PIXELS = 4;

const MAX_DISTANCE = 20_000;

/** What a drag does in place of turning the camera. */
export interface Drag {
  move(event: PointerEvent): void;
  end(): void;
}

/** Moves the camera: round its focus when orbiting, and about its eye when flying. */
export class Rig {
  readonly focus = new Vector3();
  yaw = degToRad(30);
  pitch = degToRad(38);
  distance = 110;
  isFlying = false;
  /** Set by a pan, after which the focus should come to rest on the ground. */
  hasPanned = false;
  onClick: (event: PointerEvent) => void = () => undefined;
  /** May take over the drag that a press begins. */
  onPress: (event: PointerEvent) => Drag | undefined = () => undefined;
  private readonly keys = new Set<string>();

  constructor(
    private readonly camera: PerspectiveCamera,
    canvas: HTMLCanvasElement,
  ) {
    let press: { x: number; y: number; travel: number } | null = null;
    let drag: Drag | undefined;
    const release = () => {
      drag?.end();
      [press, drag] = [null, undefined];
    };
    canvas.onpointerdown = (event) => {
      drag = event.button === 0 && !event.shiftKey ? this.onPress(event) : undefined;
      canvas.setPointerCapture(event.pointerId);
      press = { x: event.clientX, y: event.clientY, travel: 0 };
    };
    canvas.onpointermove = (event) => {
      if (!press) return;
      const [dx, dy] = [event.clientX - press.x, event.clientY - press.y];
      press = { x: event.clientX, y: event.clientY, travel: press.travel + Math.hypot(dx, dy) };
      if (press.travel <= CLICK_PIXELS) return;
      const perPixel = this.distance / canvas.clientHeight;
      if (drag) drag.move(event);
      else if (event.buttons === 1 && !event.shiftKey) this.turn(dx, dy);
      else this.pan(-dx * perPixel, dy * perPixel);
    };
    canvas.onpointerup = (event) => {
      if (press && press.travel <= CLICK_PIXELS && event.button === 0) this.onClick(event);
      release();
    };
    canvas.onpointercancel = release;
    canvas.oncontextmenu = () => false;
    canvas.addEventListener("wheel", (event) => this.zoom(event), { passive: false });
    onKey((event) => this.keys.add(event.code));
    addEventListener("keyup", (event) => this.keys.delete(event.code));
    addEventListener("blur", () => this.keys.clear());
  }

  /** `x,y,z,yaw,pitch,distance`, with angles in degrees. */
  get pose() {
    const numbers = [
      ...this.focus.toArray(),
      radToDeg(this.yaw),
      radToDeg(this.pitch),
      this.distance,
    ];
    return numbers.map((value) => +value.toFixed(1)).join();
  }

  /** Says whether the text is a pose. */
  setPose(text: string) {
    const numbers = text.split(",").map(Number);
    if (numbers.length !== 6 || !numbers.every((value) => Math.abs(value) < 1e9)) return false;
    this.focus.fromArray(numbers);
    this.yaw = degToRad(numbers[3]);
    this.pitch = clamp(degToRad(numbers[4]), -1.55, 1.55);
    this.distance = clamp(numbers[5], 3, MAX_DISTANCE);
    this.hasPanned = false;
    this.update(0);
    return true;
  }

  update(seconds: number) {
    const axis = (plus: string, minus: string) => +this.keys.has(plus) - +this.keys.has(minus);
    const isHurrying = this.keys.has("ShiftLeft") || this.keys.has("ShiftRight");
    const step = seconds * (this.isFlying ? 30 : 10 + this.distance * 0.7) * (isHurrying ? 3 : 1);
    const [right, forward] = [axis("KeyD", "KeyA") * step, axis("KeyW", "KeyS") * step];
    if (this.isFlying) this.focus.addScaledVector(this.back(), -forward);
    if (right || forward) this.pan(right, this.isFlying ? 0 : forward);
    this.focus.y += axis("KeyE", "KeyQ") * step;
    this.camera.position.copy(this.focus).addScaledVector(this.back(), this.distance);
    this.camera.lookAt(this.focus);
    this.camera.updateMatrixWorld();
    // Depth is coarse far from the near plane, so that keeps pace with the zoom.
    Object.assign(this.camera, { near: this.distance / 50, far: 2 * this.distance + 6000 });
    this.camera.updateProjectionMatrix();
  }

  /** Backs off from the middle of a box until it fills no more than a share of the screen's sides. */
  frame(box: Box3, share: { x: number; y: number }) {
    const corners = Array.from({ length: 8 }, (_, bits) => {
      const end = (axis: number) => ((bits >> axis) & 1 ? box.max : box.min).getComponent(axis);
      return new Vector3(end(0), end(1), end(2));
    });
    const fits = (corner: Vector3) => {
      const { x, y, z } = corner.clone().project(this.camera);
      return Math.abs(x) <= share.x && Math.abs(y) <= share.y && Math.abs(z) < 1;
    };
    box.getCenter(this.focus);
    this.hasPanned = false;
    for (this.distance = 8; this.distance < MAX_DISTANCE; this.distance *= 1.03) {
      this.update(0);
      if (corners.every(fits)) break;
    }
  }

  /** Flying keeps the focus just ahead, so that land loads around the eye. */
  setFlying(isFlying: boolean) {
    if (isFlying === this.isFlying) return;
    const distance = isFlying ? 24 : 80;
    this.focus.addScaledVector(this.back(), this.distance - distance);
    [this.distance, this.isFlying] = [distance, isFlying];
  }

  /** From the focus towards the eye. */
  private back() {
    return new Vector3().setFromSphericalCoords(1, Math.PI / 2 - this.pitch, this.yaw);
  }

  private turn(dx: number, dy: number) {
    const before = this.back();
    this.yaw = (this.yaw - dx * RADIANS_A_PIXEL) % (2 * Math.PI);
    this.pitch = clamp(this.pitch + dy * RADIANS_A_PIXEL, this.isFlying ? -1.55 : 0.02, 1.55);
    if (this.isFlying) this.focus.addScaledVector(before.sub(this.back()), this.distance);
  }

  private pan(right: number, forward: number) {
    const [sin, cos] = [Math.sin(this.yaw), Math.cos(this.yaw)];
    this.focus.x += right * cos - forward * sin;
    this.focus.z -= right * sin + forward * cos;
    this.hasPanned = !this.isFlying;
  }

  private zoom(event: WheelEvent) {
    event.preventDefault();
    const notches = clamp(event.deltaY * (event.deltaMode ? 0.3 : 0.01), -2, 2);
    if (this.isFlying) this.focus.addScaledVector(this.back(), notches * 4);
    else this.distance = clamp(this.distance * 1.12 ** notches, 3, MAX_DISTANCE);
  }
}
