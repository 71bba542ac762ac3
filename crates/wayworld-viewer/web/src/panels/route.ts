import { ConeGeometry, Group, Mesh, MeshBasicMaterial, SphereGeometry } from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import { box, make } from "../dom";
import type { Frame, Point, Route, Send } from "../protocol";
import { Stroke } from "../scene/lines";

const PIN = mergeGeometries([
  new ConeGeometry(0.5, 2, 12).rotateX(Math.PI).translate(0, 1, 0),
  new SphereGeometry(0.7, 16, 10).translate(0, 2.3, 0),
]);

/** The route between two clicks, on the land and in a table. */
export class RouteView extends Group {
  private ends: Point[] = [];
  private readonly strokes = {
    exact: [new Stroke(0xffffff, 8, 0), new Stroke(0x1f8fff, 5, 2)],
    fast: [new Stroke(0xffffff, 6, 1), new Stroke(0xff5a14, 3, 3)],
  };
  private readonly pins = [0xffffff, 0xff5a14].map(
    (color) => new Mesh(PIN, new MeshBasicMaterial({ color, depthTest: false, transparent: true })),
  );

  constructor(private readonly send: Send) {
    super();
    this.add(
      ...this.strokes.exact,
      ...this.strokes.fast,
      Object.assign(new Group().add(...this.pins), { renderOrder: 20 }),
    );
    this.setEnds([]);
  }

  /** The first click sets the start, the second the goal, and the third starts again. */
  click(point: Point) {
    this.setEnds(this.ends.length === 1 ? [this.ends[0], point] : [point]);
    this.request();
  }

  cancel() {
    this.setEnds([]);
    this.request();
  }

  request() {
    this.send({
      type: "route",
      ends: this.ends.length === 2 ? [this.ends[0], this.ends[1]] : null,
    });
  }

  apply(frame: Frame) {
    const { route } = frame.fields;
    if (!route || this.ends.length < 2) return;
    box("route").hidden = false;
    for (const kind of ["fast", "exact"] as const) {
      const { found } = route[kind];
      const points = found ? frame.floats(found.points) : [];
      for (const stroke of this.strokes[kind]) stroke.set(points);
      const cells = [
        kind === "fast" ? "Fast" : "Exact",
        ...describe(route[kind], points.length / 3 - 1),
      ];
      box(`route-${kind}`).replaceChildren(...cells.map((text) => make("td", text)));
    }
  }

  private setEnds(ends: Point[]) {
    this.ends = ends;
    box("route").hidden = true;
    for (const stroke of Object.values(this.strokes).flat()) stroke.set([]);
    this.pins.forEach((pin, i) => {
      pin.visible = i < ends.length;
      if (pin.visible) pin.position.fromArray(ends[i]);
    });
  }
}

function describe({ outcome, found }: Route, steps: number) {
  if (!found) return [outcome];
  const time =
    found.micros < 1000
      ? `${found.micros.toFixed(0)} µs`
      : `${(found.micros / 1000).toFixed(1)} ms`;
  return [found.cost.toFixed(1), String(steps), time];
}
