import { Box3, Box3Helper, Plane, Raycaster, Vector2, Vector3 } from "three";
import { isLive } from "../connection";
import { box, make, notify, onKey, setPressed, setText, throttled, wholeValue } from "../dom";
import type { Corners, DoorClick, Hello, Request, Send } from "../protocol";
import type { Agents } from "../scene/agents";
import type { Doors } from "../scene/doors";
import type { Obstacles } from "../scene/obstacles";
import type { Props } from "../scene/props";
import type { Drag } from "../scene/rig";
import type { Stage } from "../scene/stage";
import type { Hit, Terrain } from "../scene/terrain";
import type { Inspector } from "./inspector";
import type { RouteView } from "./route";

const TOOLS = {
  Route: {
    hint: "Click a start, then a goal; or an agent, to inspect it. Esc clears.",
    options: [],
  },
  Send: { hint: "Click a goal for the nearest agents.", options: ["count"] },
  Add: { hint: "Click to add agents.", options: ["count"] },
  Walk: { hint: "Click where the hero should go.", options: [] },
  Door: { hint: "Click to place a door or swing one. Shift-click removes it.", options: [] },
  Dig: { hint: "Click to dig.", options: ["brush"] },
  Build: { hint: "Click to build.", options: ["brush", "material"] },
  Fell: { hint: "Click a tree or another prop.", options: [] },
  Crate: {
    hint: "Click to add an obstacle, and drag to move one. Shift-click removes it.",
    options: [],
  },
};
type Tool = keyof typeof TOOLS;

interface Targets {
  stage: Stage;
  terrain: Terrain;
  props: Props;
  doors: Doors;
  obstacles: Obstacles;
  agents: Agents;
  route: RouteView;
  inspector: Inspector;
}

/** What a click on the world does. */
export class Tools {
  /** Outlines the voxels that a click would change. */
  readonly cursor = new Box3Helper(new Box3(), 0xffffff);
  private tool: Tool = "Route";
  private hello?: Hello;
  private material = 1;
  private pointer: PointerEvent | null = null;
  /** Whether the door tool is over a floor, and so wants its preview. */
  private isOverFloor = false;
  private readonly sendSoon = throttled(60, (request: Request) => this.send(request));
  private readonly hover = throttled(40, () => this.showCursor());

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
      if (key === "Escape") {
        targets.route.setEnds([]);
        targets.inspector.select(null);
      }
      if (+key >= 1 && +key <= names.length) box(`tool-${names[+key - 1]}`).click();
    });
    const point = (event: PointerEvent | null) => {
      this.pointer = event;
      this.hover(null);
    };
    box("scene").addEventListener("pointermove", (event) => point(event.buttons ? null : event));
    box("scene").addEventListener("pointerleave", () => point(null));
    Object.assign(this.cursor.material, { depthTest: false, transparent: true });
    this.choose(this.tool);
  }

  greet(hello: Hello) {
    const { materials, keepsLevel } = (this.hello = hello);
    const kept = materials.find(({ id }) => keepsLevel && id === this.material);
    const chosen = kept ?? materials.find(({ name }) => name === "wall") ?? materials.at(0);
    const swatches = materials.map(({ id, name, color }) => {
      const swatch = Object.assign(make("input"), { type: "radio", name: "material" });
      Object.assign(swatch, { title: name, ariaLabel: name, checked: id === chosen?.id });
      swatch.style.background = `rgb(${color.join()})`;
      swatch.onchange = () => this.setMaterial(id, name);
      return swatch;
    });
    box("materials").replaceChildren(...swatches);
    if (chosen) this.setMaterial(chosen.id, chosen.name);
  }

  showDoorPreview(corners: Corners | null) {
    this.targets.doors.setPreview(this.isOverFloor ? corners : null);
  }

  click(event: PointerEvent) {
    if (!isLive()) return;
    const { terrain, props, doors, obstacles, agents, route, inspector } = this.targets;
    const [ray, { tool }, removes] = [this.ray(event), this, event.shiftKey];
    const hit = terrain.pick(ray);
    const inFront = <T extends { distance: number }>(found: T | undefined) =>
      found && found.distance < (hit?.distance ?? Infinity) ? found : undefined;
    const door = tool === "Door" && inFront(doors.pick(ray));
    const obstacle = tool === "Crate" && inFront(obstacles.pick(ray));
    const someone = tool === "Route" && inFront(agents.pick(ray));
    if (door) this.send({ type: "use_door", id: door.door.id, removes });
    else if (obstacle) {
      if (removes) this.send({ type: "remove_obstacle", id: obstacle.obstacle.id });
    } else if (someone) {
      inspector.select(someone);
      route.click(someone.feet.toArray());
    } else if (tool === "Fell") {
      props.update(terrain);
      const prop = inFront(props.pick(ray));
      if (prop) this.send({ type: "fell", id: prop.id });
      else notify("There is no prop there");
    } else if (hit) this.clickLand(hit, ray, removes);
    this.targets.doors.setPreview(null);
  }

  /** Takes hold of the obstacle under the pointer. One that is a floor needs the Crate tool. */
  press(event: PointerEvent): Drag | undefined {
    const { terrain, obstacles, stage } = this.targets;
    const found = isLive() ? obstacles.pick(this.ray(event)) : undefined;
    if (!found || (found.obstacle.isWalkable && this.tool !== "Crate")) return undefined;
    if (found.distance > (terrain.pick(this.ray(event))?.distance ?? Infinity) + 0.5)
      return undefined;
    const [{ position }, { id }] = [found.held.mesh, found.obstacle];
    const [grip, step] = [
      found.point.clone().sub(position),
      (this.hello?.occupantSize[1] ?? 2) / 3,
    ];
    const plane = new Plane(new Vector3(0, 1, 0), -found.point.y);
    let ground = terrain.heightAt(position, 0);
    const report = (is_dragging: boolean) =>
      this.sendSoon({ type: "move_obstacle", id, to: position.toArray(), is_dragging });
    return {
      move: (moved) => {
        const point = this.ray(moved).ray.intersectPlane(plane, new Vector3());
        if (!point) return;
        obstacles.dragged = found.held;
        position.setX(point.x - grip.x).setZ(point.z - grip.z);
        // It follows the ground, but not up a wall or down a pit.
        const next = terrain.heightAt(position, step);
        if (ground !== undefined && next !== undefined && Math.abs(next - ground) < step) {
          position.y += next - ground;
          ground = next;
        }
        report(true);
        stage.isStale = true;
      },
      end: () => {
        if (obstacles.dragged) report(false);
        obstacles.dragged = null;
      },
    };
  }

  private clickLand(hit: Hit, ray: Raycaster, removes: boolean) {
    const [click, count] = [onFloor(hit, ray), wholeValue("count")];
    const [{ at }, { tool }] = [click, this];
    if (tool === "Route") this.targets.route.click(at);
    else if (tool === "Send") this.send({ type: "send", to: at, count });
    else if (tool === "Add") this.send({ type: "add", at, count });
    else if (tool === "Walk") this.send({ type: "move", to: at });
    else if (tool === "Door") this.send({ type: "door", click, removes });
    else if (tool === "Crate" && !removes) this.send({ type: "add_obstacle", at });
    else if (tool === "Dig" || tool === "Build") {
      const [{ min, max }, material] = [this.brush(hit), tool === "Dig" ? 0 : this.material];
      this.send({ type: "edit", corners: [min.toArray(), max.toArray()], material });
    }
  }

  /** Shows the brush, or asks where a door would go. */
  private showCursor() {
    const { terrain, doors, stage } = this.targets;
    const [isBrush, wasShown] = [["Dig", "Build"].includes(this.tool), this.cursor.visible];
    const ray =
      isLive() && (isBrush || this.tool === "Door") && this.pointer && this.ray(this.pointer);
    const hit = ray ? terrain.pick(ray) : undefined;
    stage.isStale ||= wasShown || this.isOverFloor || hit !== undefined;
    this.cursor.visible = isBrush && hit !== undefined;
    this.isOverFloor = false;
    if (hit && isBrush) this.cursor.box.copy(this.brush(hit)).expandByScalar(0.5);
    else if (hit && ray && !this.pointer?.shiftKey && !doors.pick(ray)) {
      this.isOverFloor = true;
      this.send({ type: "hover_door", ...onFloor(hit, ray) });
    }
    if (!this.isOverFloor) doors.setPreview(null);
  }

  /** The centres of the corner voxels of a cube behind the face when digging, and before it when building. */
  private brush({ point, normal }: Hit) {
    const [size, kind] = [wholeValue("brush"), this.hello?.kind ?? "voxels"];
    const middle = point
      .clone()
      .addScaledVector(normal, this.tool === "Dig" ? -size / 2 : size / 2);
    const min = middle.subScalar(size / 2);
    // Hexagons don't line up with whole numbers.
    if (kind !== "hex_tiles") min.round();
    return new Box3(min.addScalar(0.5), min.clone().addScalar(size - 1));
  }

  private ray({ clientX, clientY }: PointerEvent) {
    const ray = new Raycaster();
    ray.setFromCamera(
      new Vector2((2 * clientX) / innerWidth - 1, 1 - (2 * clientY) / innerHeight),
      this.targets.stage.camera,
    );
    return ray;
  }

  private setMaterial(id: number, name: string) {
    this.material = id;
    setText(box("material-name"), name);
  }

  private choose(tool: Tool) {
    this.tool = tool;
    const options: string[] = TOOLS[tool].options;
    for (const name of Object.keys(TOOLS)) setPressed(`tool-${name}`, name === tool);
    for (const name of ["count", "brush", "material"])
      box(`${name}-option`).hidden = !options.includes(name);
    setText(box("hint"), TOOLS[tool].hint);
    this.hover(null);
  }
}

/** The point just off the face, so that a click on a wall means the floor before it. */
function onFloor({ point, normal }: Hit, { ray: { direction } }: Raycaster): DoorClick {
  const at = point.clone().addScaledVector(normal, 0.05).toArray();
  return { at, along_x: Math.abs(direction.z) > Math.abs(direction.x) };
}
