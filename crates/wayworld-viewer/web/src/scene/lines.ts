import { Group } from "three";
import { Line2 } from "three/addons/lines/Line2.js";
import { LineGeometry } from "three/addons/lines/LineGeometry.js";
import { LineMaterial } from "three/addons/lines/LineMaterial.js";

/** A line of even width on the screen, drawn over everything. Later `order`s are on top. */
export class Stroke extends Group {
  private readonly line: Line2;

  constructor(color: number, pixels: number, order: number) {
    super();
    this.line = new Line2(
      new LineGeometry(),
      new LineMaterial({ color, linewidth: pixels, depthTest: false, transparent: true }),
    );
    this.renderOrder = 10 + order;
    this.visible = false;
    this.add(this.line);
  }

  /** Takes `x, y, z` after each other. Fewer than two points hide it. */
  set(points: Float32Array | number[]) {
    this.visible = points.length >= 6;
    if (!this.visible) return;
    this.line.geometry.dispose();
    this.line.geometry = new LineGeometry().setPositions(points);
  }
}
