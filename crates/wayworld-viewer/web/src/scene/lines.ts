import { Group, type Vector3 } from "three";
import { LineMaterial } from "three/addons/lines/LineMaterial.js";
import { LineSegments2 } from "three/addons/lines/LineSegments2.js";
import { LineSegmentsGeometry } from "three/addons/lines/LineSegmentsGeometry.js";

type Numbers = Float32Array | number[];

/** Lines of even width on the screen. Later `order`s are on top, and with none the land hides them. */
export class Stroke extends Group {
  private readonly lines: LineSegments2;

  constructor(color: number, pixels: number, order?: number) {
    super();
    const depthTest = order === undefined;
    this.lines = new LineSegments2(
      new LineSegmentsGeometry(),
      new LineMaterial({ color, linewidth: pixels, depthTest, transparent: true }),
    );
    this.renderOrder = 10 + (order ?? -1);
    this.visible = false;
    this.add(this.lines);
  }

  /** Takes `x, y, z` after each other. Fewer than two points hide it. */
  set(points: Numbers) {
    const segments = Math.max(points.length / 3 - 1, 0);
    const at = (index: number) => 3 * Math.floor(index / 6) + (index % 6);
    this.setSegments(Float32Array.from({ length: 6 * segments }, (_, index) => points[at(index)]));
  }

  /** Takes both ends of each segment. */
  setSegments(ends: Numbers) {
    this.visible = ends.length >= 6;
    if (!this.visible) return;
    this.lines.geometry.dispose();
    this.lines.geometry = new LineSegmentsGeometry().setPositions(ends);
  }
}

/** The points of a level circle. */
export function ring({ x, y, z }: Vector3, radius: number) {
  const angles = Array.from({ length: 65 }, (_, step) => (step * Math.PI) / 32);
  return angles.flatMap((it) => [x + radius * Math.cos(it), y, z + radius * Math.sin(it)]);
}
