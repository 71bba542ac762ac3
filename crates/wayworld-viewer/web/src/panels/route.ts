import { Box3, type Camera, Group, Vector3 } from "three";
import { address } from "../address";
import { box, button, make, sentence, setText } from "../dom";
import type { Body, Cause, Hello, Line, Point, Route, Send } from "../protocol";
import type { Doors } from "../scene/doors";
import { ring, Stroke } from "../scene/lines";
import type { Obstacles } from "../scene/obstacles";
import { Pin } from "../scene/pin";

const RED = 0xf01428;

interface Helpers {
  doors: Doors;
  obstacles: Obstacles;
  /** Moves the camera. */
  lookAt: (point: Vector3) => void;
  /** Has the level baked for a body. */
  tryBody: (body: Body) => void;
}

/** The route between two clicks, on the land and in a table, or what is in its way. */
export class RouteView extends Group {
  private ends: Point[] = [];
  private cause?: Cause;
  private canBake = false;
  private readonly strokes = {
    fast: [new Stroke(0xffffff, 6, 1), new Stroke(0xff5a14, 3, 3)],
    exact: [new Stroke(0xffffff, 8, 0), new Stroke(0x1f8fff, 5, 2)],
    nearest: [new Stroke(0x141b26, 6, 1), new Stroke(0xffd21e, 3, 3)],
    barrier: [new Stroke(0xffffff, 8, 4), new Stroke(RED, 4, 5)],
    oldBarrier: [new Stroke(0x8c96a5, 4, 5)],
  };
  private readonly pins = {
    start: new Pin("pin", 0xffffff),
    goal: new Pin("pin", 0xff5a14),
    nearest: new Pin("pin", 0xffd21e),
  };

  constructor(
    private readonly send: Send,
    private readonly helpers: Helpers,
  ) {
    super();
    this.add(...Object.values(this.strokes).flat(), ...Object.values(this.pins));
    button("why-show").onclick = () => helpers.lookAt(floorOf(this.culprit()));
    button("why-try").onclick = () => {
      if (this.cause?.ableBody) helpers.tryBody(this.cause.ableBody);
    };
  }

  /** Asks the new world for the route in the address. Until it answers, nothing of the old is shown. */
  greet({ canBake }: Hello) {
    const numbers = address.numbers("route", 6);
    const [a, b, c, d, e, f] = numbers ?? [];
    const agent = /^\d{1,9}$/.exec(address.get("agent") ?? "");
    this.canBake = canBake;
    // prettier-ignore
    this.setEnds(numbers ? [[a, b, c], [d, e, f]] : [], agent && +agent[0]);
  }

  /** The first click sets the start, the second the goal, and the third starts again. */
  click(point: Point) {
    this.setEnds(this.ends.length === 1 ? [this.ends[0], point] : [point]);
  }

  useChosenBody() {
    this.setEnds(this.ends);
  }

  /** With the index of an `agent`, the route is for that and not for the chosen body. */
  setEnds(ends: Point[], agent: number | null = null) {
    this.ends = ends.map(([x, y, z]) => [+x.toFixed(2), +y.toFixed(2), +z.toFixed(2)]);
    address.set("route", ends.length === 2 ? this.ends.join() : null);
    address.set("agent", agent?.toString() ?? null);
    this.draw({ micros: [] });
    const [start, goal] = this.ends;
    this.send({ type: "route", ends: this.ends.length === 2 ? [start, goal] : null, agent });
  }

  show(route: Route) {
    if (route.clicks.join() === this.ends.join()) this.draw(route);
  }

  /** Keeps pins their size, and the ring round a door or an obstacle that moves. */
  update(camera: Camera) {
    for (const pin of Object.values(this.pins)) pin.update(camera);
    const culprit = this.culprit();
    const [middle, { x, z }] = [floorOf(culprit), culprit.getSize(new Vector3())];
    const radius = Math.hypot(x, z) / 2 + 0.02 * camera.position.distanceTo(middle);
    const points = culprit.isEmpty() ? [] : ring(middle, radius);
    this.stroke("barrier", this.cause?.isPending ? [] : points);
    this.stroke("oldBarrier", this.cause?.isPending ? points : []);
    button("why-show").hidden = culprit.isEmpty();
  }

  private culprit() {
    const { door, obstacle, barrier = [] } = this.cause ?? {};
    if (door) return this.helpers.doors.boxOf(door);
    if (obstacle) return this.helpers.obstacles.boxOf(obstacle);
    return new Box3().setFromArray(barrier.flat());
  }

  private draw(route: Omit<Route, "clicks">) {
    const { pins, lines = [], micros, cause, nearest, shortBy, agent = null } = route;
    const [ends, way] = [pins ?? this.ends, nearest?.points ?? []];
    const spots = { start: ends.at(0), goal: ends.at(1), nearest: way.slice(-3) };
    for (const name of ["start", "goal", "nearest"] as const) {
      this.pins[name].visible = spots[name]?.length === 3;
      this.pins[name].position.fromArray(spots[name] ?? []);
    }
    this.stroke("nearest", way);
    box("route").hidden = lines.length === 0;
    (["fast", "exact"] as const).forEach((kind, index) => {
      const line = lines.at(index);
      this.stroke(kind, line?.points ?? []);
      const cells = [sentence(kind), ...(line ? describe(line, micros[index]) : [])];
      box(`route-${kind}`).replaceChildren(...cells.map((text) => make("td", text)));
    });
    this.cause = cause;
    box("why").hidden = !cause;
    box("why").ariaBusy = String(cause?.isPending ?? false);
    setText(box("why-text"), sentence(cause?.text ?? ""));
    const whom = agent === null ? "" : ` agent ${agent}`;
    const rest = `The yellow line leads${whom} to the nearest point, ${shortBy ?? ""} units from the goal.`;
    setText(box("why-nearest"), way.length > 0 ? rest : "");
    button("why-try").hidden = !cause?.ableBody || !this.canBake;
  }

  private stroke(name: keyof typeof this.strokes, points: number[]) {
    for (const stroke of this.strokes[name]) stroke.set(points);
  }
}

const floorOf = (bounds: Box3) => bounds.getCenter(new Vector3()).setY(bounds.min.y);

function describe({ cost, length }: Line, micros: number) {
  const time = micros < 1000 ? `${micros.toFixed(0)} µs` : `${(micros / 1000).toFixed(1)} ms`;
  return [cost.toFixed(1), length.toFixed(1), time];
}
