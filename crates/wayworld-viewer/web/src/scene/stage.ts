import {
  DirectionalLight,
  HemisphereLight,
  PerspectiveCamera,
  Scene,
  Vector3,
  WebGLRenderer,
} from "three";
import { HAZE, uniforms } from "./materials";

const TO_SUN = new Vector3(-0.62, 0.72, 0.36).normalize();
const SHADOW_TEXELS = 4096;
/** Frames that take longer are being drawn without a GPU. */
const SLOW_MS = 120;

/** The renderer, its camera and the light. */
export class Stage {
  readonly scene = new Scene();
  readonly camera = new PerspectiveCamera(45, 1, 0.5, 4000);
  private readonly renderer: WebGLRenderer;
  private readonly sun = new DirectionalLight(0xfff0d8, 2.45);
  private drawing: { fence: WebGLSync | null; since: number } | null = null;
  private restUntil = 0;
  /** Whether the scene may look other than it was last drawn. */
  isStale = true;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly isPlain: boolean,
  ) {
    this.renderer = new WebGLRenderer({ canvas, antialias: !isPlain });
    this.renderer.shadowMap.enabled = this.sun.castShadow = !isPlain;
    this.sun.shadow.mapSize.setScalar(SHADOW_TEXELS);
    this.sun.shadow.radius = 1.5;
    this.scene.background = HAZE;
    this.scene.add(this.sun, this.sun.target, new HemisphereLight(0xcfe2ff, 0xb0a888, 1.75));
    canvas.addEventListener("webglcontextrestored", () => {
      [this.drawing, this.isStale] = [null, true];
    });
    addEventListener("resize", () => this.resize());
    this.resize();
  }

  /** Sets the land that has shadows. Haze hides its edge, unless that is the level's own. */
  setReach(focus: Vector3, radius: number, holdsLevel: boolean) {
    uniforms.reach.value.set(focus.x, focus.z, holdsLevel ? 1e9 : radius);
    // Moving the light in coarse steps keeps the edges of shadows from crawling.
    this.sun.target.position.copy(focus).divideScalar(16).round().multiplyScalar(16);
    this.sun.position.copy(this.sun.target.position).addScaledVector(TO_SUN, 2 * radius);
    const { shadow } = this.sun;
    Object.assign(shadow.camera, {
      left: -radius,
      right: radius,
      top: radius,
      bottom: -radius,
      far: 4 * radius,
    });
    shadow.camera.updateProjectionMatrix();
    shadow.normalBias = (2 * radius) / SHADOW_TEXELS;
  }

  /** False while the last frame is being drawn. After a slow one it rests, to leave the world some CPU. */
  isReady(now: number) {
    const gl = this.gl();
    if (this.drawing?.fence) {
      const took = now - this.drawing.since;
      const isBusy = gl.getSyncParameter(this.drawing.fence, gl.SYNC_STATUS) === gl.UNSIGNALED;
      // A GPU is allowed a few frames in flight.
      if (isBusy) return took < SLOW_MS / 3 && this.restUntil === 0;
      gl.deleteSync(this.drawing.fence);
      this.restUntil = took > SLOW_MS ? now + Math.min(took, 2000) : 0;
    }
    this.drawing = null;
    return now >= this.restUntil;
  }

  draw(now: number) {
    const gl = this.gl();
    this.isStale = false;
    this.renderer.render(this.scene, this.camera);
    this.drawing ??= { fence: gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0), since: now };
  }

  private gl() {
    return this.renderer.getContext() as WebGL2RenderingContext;
  }

  private resize() {
    const [width, height] = [
      Math.max(this.canvas.clientWidth, 1),
      Math.max(this.canvas.clientHeight, 1),
    ];
    this.renderer.setPixelRatio(this.isPlain ? 1 : Math.min(devicePixelRatio, 2));
    this.renderer.setSize(width, height, false);
    this.camera.aspect = width / height;
    this.isStale = true;
    this.camera.updateProjectionMatrix();
  }
}
