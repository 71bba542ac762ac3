import {
  Box3,
  Box3Helper,
  type Camera,
  type Intersection,
  Raycaster,
  Vector2,
  Vector3,
} from "three";
import { box, element, make, notify, onKey, setPressed, setText, wholeValue } from "../dom";
import type { Hello, Send } from "../protocol";
import type { Doors } from "../scene/doors";
import type { Props } from "../scene/props";
import type { Terrain } from "../scene/terrain";
import type { RouteView } from "./route";

const TOOLS = {
  Route: { hint: "Click a start, then a goal. Esc clears it.", options: [] },
  Send: { hint: "Click a goal for the nearest agents.", options: ["count"] },
  Add: { hint: "Click to add agents.", options: ["count"] },
  Walk: { hint: "Click where the hero should go.", options: [] },
  Door: { hint: "Click to place a door or swing one. Shift-click removes it.", options: [] },
  Dig: { hint: "Click to dig.", options: ["brush"] },
  Build: { hint: "Click to build.", options: ["brush", "material"] },
  Fell: { hint: "Click a tree or another prop.", options: [] },
};
type Tool = keyof typeof TOOLS;

interface Targets {
  camera: Camera;
  terrain: Terrain;
  props: Props;
  doors: Doors;
  route: RouteView;
}

/** What a click on the world does. */
export class Tools {
  /** Outlines the voxels that a click would change. */
  readonly cursor = new Box3Helper(new Box3(), 0xffffff);
  private tool: Tool = "Route";
  private pointer: PointerEvent | null = null;
  private readonly material = element("material", HTMLSelectElement);

  constructor(
    private readonly targets: Targets,
    private readonly send: Send,
  ) {
    const names = Object.keys(TOOLS) as Tool[];
    names.forEach((name, i) => {
      const choice = Object.assign(make("button", make("kbd", String(i + 1)), name), {
        id: `tool-${name}`,
        ariaLabel: name,
      });
      choice.onclick = () => this.choose(name);
      box("tools").append(choice);
    });
    onKey(({ key }) => {
      if (key === "Escape") targets.route.cancel();
      if (+key >= 1 && +key <= names.length) this.choose(names[+key - 1]);
    });
    box("scene").addEventListener(
      "pointermove",
      (event) => (this.pointer = event.buttons ? null : event),
    );
    box("scene").addEventListener("pointerleave", () => (this.pointer = null));
    Object.assign(this.cursor.material, { depthTest: false, transparent: true });
    this.choose(this.tool);
  }

  greet({ materials }: Hello) {
    this.material.replaceChildren(...materials.map(({ id, name }) => new Option(name, String(id))));
    this.material.selectedIndex = Math.max(
      materials.findIndex(({ name }) => name === "wall"),
      0,
    );
  }

  update() {
    const hit =
      this.pointer &&
      ["Dig", "Build"].includes(this.tool) &&
      this.targets.terrain.pick(this.ray(this.pointer));
    this.cursor.visible = !!hit;
    if (hit) this.cursor.box.copy(this.brush(hit)).expandByScalar(0.5);
  }

  click(event: PointerEvent) {
    const { terrain, props, doors, route } = this.targets;
    const ray = this.ray(event);
    const hit = terrain.pick(ray);
    const isInFront = ({ distance }: { distance: number }) =>
      distance < (hit?.distance ?? Infinity);
    const door = this.tool === "Door" && doors.pick(ray);
    if (door && isInFront(door)) {
      this.send({ type: event.shiftKey ? "remove_door" : "toggle_door", id: door.door.id });
    } else if (this.tool === "Fell") {
      props.update(terrain);
      const prop = props.pick(ray);
      const isHit = prop && isInFront(prop);
      if (isHit) this.send({ type: "fell", id: prop.id });
      notify(isHit ? `Felled: ${prop.name}` : "There is no prop there");
    } else if (hit) {
      // Just off the face, so that a click on a wall means the floor before it.
      const point = hit.point
        .clone()
        .addScaledVector(hit.face?.normal ?? new Vector3(), 0.05)
        .toArray();
      const { x, z } = ray.ray.direction;
      if (this.tool === "Route") route.click(point);
      else if (this.tool === "Send")
        this.send({ type: "send", to: point, count: wholeValue("count") });
      else if (this.tool === "Add")
        this.send({ type: "add", at: point, count: wholeValue("count") });
      else if (this.tool === "Walk") this.send({ type: "move", to: point });
      else if (this.tool === "Door")
        this.send({ type: "place_door", at: point, along_x: Math.abs(z) > Math.abs(x) });
      else this.edit(this.brush(hit));
    }
  }

  private edit({ min, max }: Box3) {
    const material = this.tool === "Dig" ? 0 : +this.material.value;
    this.send({ type: "edit", corners: [min.toArray(), max.toArray()], material });
  }

  /** The centres of the corner voxels of a cube behind the face when digging, and before it when building. */
  private brush({ point, face }: Intersection) {
    const size = wholeValue("brush");
    const middle = point
      .clone()
      .addScaledVector(face?.normal ?? new Vector3(), this.tool === "Dig" ? -size / 2 : size / 2);
    const min = middle
      .subScalar(size / 2)
      .round()
      .addScalar(0.5);
    return new Box3(min, min.clone().addScalar(size - 1));
  }

  private ray({ clientX, clientY }: PointerEvent) {
    const ray = new Raycaster();
    ray.setFromCamera(
      new Vector2((2 * clientX) / innerWidth - 1, 1 - (2 * clientY) / innerHeight),
      this.targets.camera,
    );
    return ray;
  }

  private choose(tool: Tool) {
    this.tool = tool;
    const options: string[] = TOOLS[tool].options;
    for (const name of Object.keys(TOOLS)) setPressed(`tool-${name}`, name === tool);
    for (const name of ["count", "brush", "material"])
      box(`${name}-option`).hidden = !options.includes(name);
    setText(box("hint"), TOOLS[tool].hint);
  }
}
