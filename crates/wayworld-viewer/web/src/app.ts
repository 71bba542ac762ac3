import { address } from "./address";
import { Connection } from "./connection";
import { box, button, element, isPressed, make, notify, onKey, releaseFields } from "./dom";
import { sentence, setPressed, setText } from "./dom";
import { BodyPanel } from "./panels/body";
import { CharacterPanel } from "./panels/character";
import { FiguresPanel } from "./panels/figures";
import { Inspector } from "./panels/inspector";
import { Minimap } from "./panels/minimap";
import { OverlayPanel } from "./panels/overlays";
import { RouteView } from "./panels/route";
import { Sight } from "./panels/sight";
import { Tools } from "./panels/tools";
import { ACTIONS, type AskWhy, type Frame, type Hello, type Send } from "./protocol";
import { Agents } from "./scene/agents";
import { Doors } from "./scene/doors";
import { Links } from "./scene/links";
import { uniforms } from "./scene/materials";
import { Obstacles } from "./scene/obstacles";
import { Overlays } from "./scene/overlays";
import { Props } from "./scene/props";
import { Rig } from "./scene/rig";
import { Stage } from "./scene/stage";
import { Surface } from "./scene/surface";
import { Terrain } from "./scene/terrain";
import { Slots } from "./slots";

const SHORTCUTS: Partial<Record<string, string>> = {
  p: "pause",
  ".": "step",
  h: "home",
  f: "frame",
};

/** Hands each frame to the parts of the page, and draws them when anything has changed. */
export class App {
  private readonly send: Send = (request) => this.connection.send(request);
  private readonly canvas = element("scene", HTMLCanvasElement);
  private readonly stage = new Stage(this.canvas, address.get("plain") !== null);
  private readonly rig = new Rig(this.stage.camera, this.canvas);
  private readonly terrain = new Terrain();
  private readonly props = new Props();
  private readonly agents = new Agents();
  private readonly doors = new Doors();
  private readonly obstacles = new Obstacles();
  private readonly links = new Links();
  private readonly surface = new Surface();
  private readonly sight = new Sight(this.stage, this.rig, this.terrain, this.send);
  private readonly route: RouteView = new RouteView(this.send, {
    doors: this.doors,
    obstacles: this.obstacles,
    lookAt: (point) => this.sight.lookAt(point),
    tryBody: (body) => this.body.bake(body),
  });
  private readonly body: BodyPanel = new BodyPanel(this.send, () => {
    this.chooseOverlays();
    this.route.useChosenBody();
  });
  private readonly overlayPanel = new OverlayPanel(() => this.chooseOverlays());
  private readonly askWhy: AskWhy = (ends, agent) => this.route.setEnds(ends, agent);
  private readonly inspector = new Inspector(this.send, this.askWhy);
  private readonly character = new CharacterPanel(this.send, this.askWhy);
  private readonly minimap = new Minimap(this.rig, (to) => this.sight.jump(to));
  private readonly figures = new FiguresPanel();
  private readonly slots = new Slots();
  private readonly connection = new Connection((frame) => this.receive(frame));
  private readonly tools: Tools;
  private overlays?: Overlays;
  private hello?: Hello;
  private movedAt = 0;

  constructor() {
    const { stage, terrain, props, agents, doors, obstacles, route, inspector } = this;
    const things = { terrain, props, agents, doors, obstacles, route, inspector };
    this.tools = new Tools({ stage, ...things }, this.send);
    stage.scene.add(...Object.values(things), this.links, this.surface);
    stage.scene.add(this.sight.frustum, this.tools.cursor);
    this.rig.onClick = (event) => this.tools.click(event);
    this.rig.onPress = (event) => this.tools.press(event);
    this.wireControls();
  }

  animate(now: number) {
    requestAnimationFrame((next) => this.animate(next));
    const [{ stage, rig }, seconds] = [this, Math.min((now - this.movedAt) / 1000, 0.25)];
    const before = stage.camera.matrixWorld.clone();
    this.movedAt = now;
    this.sight.update(seconds);
    rig.update(seconds);
    stage.isStale ||= this.agents.isGliding || !before.equals(stage.camera.matrixWorld);
    this.canvas.ariaBusy = String(stage.isStale);
    if (!stage.isReady(now) || !stage.isStale || !this.hello) return;
    this.props.update(this.terrain);
    this.agents.update(now, stage.camera);
    this.links.update(this.hello.occupantSize[1]);
    this.route.update(stage.camera);
    for (const pin of Object.values(this.inspector.pins)) pin.update(stage.camera);
    this.surface.onCeilings.visible = !uniforms.hidesCeilings.value;
    stage.draw(now);
  }

  private wireControls() {
    button("pause").onclick = () => {
      const payload = { bool: !isPressed("pause") };
      this.send({ type: "command", command: { action: ACTIONS.pause, payload } });
    };
    button("step").onclick = () => this.send({ type: "step" });
    button("more").onclick = () => setPressed("more", document.body.classList.toggle("more"));
    releaseFields(this.canvas);
    onKey(({ key }) => {
      const id = SHORTCUTS[key];
      if (id) button(id).click();
    });
    for (const name of ["click", "input", "change", "keyup", "hashchange"]) {
      addEventListener(name, () => {
        this.sight.report();
        this.stage.isStale = true;
      });
    }
  }

  private chooseOverlays() {
    const { wanted } = this.overlayPanel;
    this.overlays?.show(wanted);
    this.surface.show(isPressed("walkable"), isPressed("islands"));
    [this.links.visible, this.agents.motion.visible] = [wanted.links, wanted.paths];
    if (this.hello) this.send({ type: "overlays", wanted, body: this.body.name });
  }

  /** Another connection or another bake knows nothing of the page, and is told all of it again. */
  private greet(hello: Hello) {
    const { terrain, props, minimap, surface, links } = this;
    this.hello = hello;
    const isShifted = hello.origin.some((at) => at !== 0);
    address.open(isShifted ? [hello.title, ...hello.origin].join() : hello.title);
    document.title = hello.title ? `${hello.title} · Wayworld` : "Wayworld";
    setText(box("title"), hello.title);
    box("warnings").replaceChildren(...hello.warnings.map((text) => make("p", sentence(text))));
    if (!hello.keepsLevel)
      for (const part of [terrain, props, minimap, surface, links]) part.reset();
    this.obstacles.reset();
    this.overlays?.release();
    this.stage.scene.add((this.overlays = new Overlays(hello)));
    for (const part of [this.tools, this.sight, this.body, this.overlayPanel, this.agents, surface])
      part.greet(hello);
    this.inspector.greet(hello.occupantSize[1], hello.keepsLevel);
    this.chooseOverlays();
    this.route.greet(hello);
  }

  private receive(frame: Frame) {
    const { fields } = frame;
    if (fields.hello) this.greet(fields.hello);
    if (fields.landing) this.sight.land(fields.landing);
    this.sight.report();
    this.stage.isStale ||= frame.changesScene;
    fields.kinds?.forEach((kind) => this.props.learn(kind));
    // A draw set may have been on its way when the camera was let go.
    if (!isPressed("freeze")) delete fields.drawn;
    const { terrain, minimap, surface, links, obstacles, overlays } = this;
    for (const part of [terrain, minimap, surface, links, obstacles, overlays]) part?.apply(frame);
    this.agents.apply(frame, performance.now());
    if (fields.doors) this.doors.set(fields.doors);
    if (fields.doorPreview !== undefined) this.tools.showDoorPreview(fields.doorPreview);
    if (fields.route) this.route.show(fields.route);
    this.showPanels(frame);
  }

  private showPanels(frame: Frame) {
    const { delta, paused, hero, selected, notes, bake, notices } = frame.fields;
    const { sight, pendingOverlays, figures } = frame.fields;
    this.slots.apply(frame.bytes(delta));
    if (hero !== undefined) this.character.setHero(hero);
    this.character.show(this.slots);
    setPressed("pause", paused);
    if (selected !== undefined) this.inspector.show(selected);
    if (notes) this.overlayPanel.showNotes(notes);
    if (bake) this.body.show(bake);
    notices?.forEach(notify);
    this.figures.sight = sight ?? this.figures.sight;
    this.figures.pendingOverlays = pendingOverlays ?? 0;
    if (!figures || !this.hello) return;
    this.figures.show(
      figures,
      this.slots,
      this.terrain.chunks.size + this.terrain.blocks.held.size,
    );
    this.minimap.draw(this.agents, this.hello, 16 * this.sight.radius);
  }
}
