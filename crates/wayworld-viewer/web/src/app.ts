import { Connection } from "./connection";
import { box, button, element, input, isPressed, notify, onKey, setPressed, setText } from "./dom";
import { CharacterPanel } from "./panels/character";
import { FiguresPanel } from "./panels/figures";
import { Minimap } from "./panels/minimap";
import { RouteView } from "./panels/route";
import { Sight } from "./panels/sight";
import { Tools } from "./panels/tools";
import { ACTIONS, type Frame, type Hello, type Send } from "./protocol";
import { Agents } from "./scene/agents";
import { Doors } from "./scene/doors";
import { OVERLAYS, Overlays, wantedOverlays } from "./scene/overlays";
import { Props } from "./scene/props";
import { Rig } from "./scene/rig";
import { Stage } from "./scene/stage";
import { Terrain } from "./scene/terrain";
import { Slots } from "./slots";

const options = new URLSearchParams(location.search);

/** Hands each frame to the parts of the page, and draws them. */
export class App {
  private readonly send: Send = (request) => this.connection.send(request);
  private readonly canvas = element("scene", HTMLCanvasElement);
  private readonly stage = new Stage(this.canvas, options.has("plain"));
  private readonly rig = new Rig(this.stage.camera, this.canvas);
  private readonly terrain = new Terrain();
  private readonly props = new Props();
  private readonly agents = new Agents();
  private readonly doors = new Doors();
  private readonly route = new RouteView(this.send);
  private readonly sight = new Sight(this.stage, this.rig, this.terrain, this.send);
  private readonly minimap = new Minimap(this.rig, (to) => this.sight.jump(to));
  private readonly character = new CharacterPanel(this.send);
  private readonly figures = new FiguresPanel();
  private readonly slots = new Slots();
  private readonly connection = new Connection((frame) => this.receive(frame));
  private readonly tools: Tools;
  private overlays?: Overlays;
  private hello?: Hello;
  private movedAt = 0;

  constructor() {
    const { stage, terrain, props, agents, doors, route } = this;
    this.tools = new Tools({ camera: stage.camera, terrain, props, doors, route }, this.send);
    stage.scene.add(terrain, props, agents, doors, route, this.sight.frustum, this.tools.cursor);
    this.rig.onClick = (event) => this.tools.click(event);
    input("radius").value = options.get("reach") ?? input("radius").value;
    this.wireButtons();
  }

  animate(now: number) {
    requestAnimationFrame((next) => this.animate(next));
    const seconds = Math.min((now - this.movedAt) / 1000, 0.25);
    this.movedAt = now;
    this.sight.update(seconds);
    this.rig.update(seconds);
    if (!this.stage.isReady(now)) return;
    this.props.update(this.terrain);
    this.agents.update(now, this.hello?.stature ?? 1);
    this.tools.update();
    this.stage.draw(now);
  }

  private wireButtons() {
    button("pause").onclick = () => {
      const payload = { bool: !isPressed("pause") };
      this.send({ type: "command", command: { action: ACTIONS.pause, payload } });
    };
    button("step").onclick = () => this.send({ type: "step" });
    button("home").onclick = () => {
      if (this.agents.hero) this.sight.land(this.agents.hero.toArray());
      else this.sight.jump(null);
    };
    for (const name of OVERLAYS) {
      button(name).onclick = () => {
        setPressed(name, !isPressed(name));
        this.overlays?.refresh();
        this.send(wantedOverlays());
      };
    }
    const shortcuts: Partial<Record<string, string>> = { p: "pause", ".": "step", h: "home" };
    onKey(({ key }) => {
      const id = shortcuts[key];
      if (id) button(id).click();
    });
  }

  /** A new connection sends everything again. */
  private greet(hello: Hello) {
    const identity = ({ title, origin }: Hello) => JSON.stringify([title, origin]);
    const isSameWorld = identity(this.hello ?? hello) === identity(hello);
    this.hello = hello;
    document.title = hello.title ? `${hello.title} · Wayworld` : "Wayworld";
    setText(box("title"), hello.title);
    for (const part of [this.terrain, this.props, this.minimap]) part.reset();
    this.overlays?.release();
    this.stage.scene.add((this.overlays = new Overlays(hello)));
    this.tools.greet(hello);
    this.sight.greet(isSameWorld);
    this.send(wantedOverlays());
    if (isSameWorld) this.route.request();
    else this.route.cancel();
  }

  private receive(frame: Frame) {
    const { hello, ground, kinds, doors, agents, sight, figures, notices, paused, delta } =
      frame.fields;
    if (hello) this.greet(hello);
    if (ground) this.sight.land(ground);
    this.sight.report();
    this.slots.apply(frame.bytes(delta));
    this.character.show(this.slots);
    setPressed("pause", paused);
    kinds?.forEach((kind) => this.props.learn(kind));
    // A draw set may have been on its way when the camera was let go.
    if (!isPressed("freeze")) delete frame.fields.drawn;
    for (const part of [this.terrain, this.minimap, this.route, this.overlays]) part?.apply(frame);
    if (doors) this.doors.set(doors, this.hello?.cell[0] ?? 1);
    if (agents) this.agents.apply(frame.floats(agents), performance.now());
    notices?.forEach(notify);
    this.figures.sight = sight ?? this.figures.sight;
    if (figures) {
      this.figures.show(figures, this.slots, this.terrain.chunks.size);
      this.minimap.span = this.sight.radius * 16 * 2.8;
      this.minimap.draw(this.agents);
    }
  }
}
