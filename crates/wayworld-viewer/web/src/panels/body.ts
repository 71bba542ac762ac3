import { address } from "../address";
import { box, button, element, make, sentence, setText } from "../dom";
import type { BakeState, Body, Hello, Send } from "../protocol";

/** Each slider's label, and how far it runs in heights of the level's own body. */
const SLIDERS = {
  height: ["Height", 2.5],
  radius: ["Radius", 1],
  climb: ["Climb", 1],
  drop: ["Drop", 5],
  slope: ["Slope", 0],
  jump: ["Jump", 3],
  jump_height: ["Jump up", 3],
  wade: ["Wade", 1],
} as const;
const SWITCHES = { ladders: "Ladders", swim: "Swims" } as const;

const entries = <T extends object>(table: T) => Object.entries(table) as [keyof T, T[keyof T]][];

/** Chooses the body that routes and overlays are for, and has the level baked for another. */
export class BodyPanel {
  private baked: Body[] = [];
  private edited: Body[] = [];
  /** The height that the sliders' ranges go by. It stays while they are moved. */
  private scale = 1;
  private readonly choice = element("body", HTMLSelectElement);
  private readonly refreshers: ((body: Body) => void)[] = [];

  constructor(
    private readonly send: Send,
    onChoice: () => void,
  ) {
    this.choice.onchange = () => {
      address.set("body", this.name);
      this.choice.blur();
      this.scale = this.body?.height ?? 1;
      this.refresh();
      onChoice();
    };
    button("body-reset").onclick = () => send({ type: "bake", body: null });
    for (const [field, [label, heights]] of entries(SLIDERS)) {
      const slider = Object.assign(make("input"), { type: "range", ariaLabel: label });
      const figure = make("output");
      slider.oninput = () => setText(figure, slider.value);
      slider.onchange = () => this.change({ [field]: slider.valueAsNumber });
      this.refreshers.push((body) => {
        const value = body[field] ?? 0;
        const step = field === "slope" ? 1 : 10 ** Math.floor(Math.log10(this.scale / 50));
        const max = field === "slope" ? 90 : Math.max(heights * this.scale, value);
        if (slider.matches(":active")) return;
        Object.assign(slider, { min: 0, max, step, value });
        setText(figure, String(+value.toFixed(3)));
      });
      const row = make("label", make("span", label), slider, figure);
      box("body-sliders").append(Object.assign(row, { className: "slider" }));
    }
    for (const [field, label] of entries(SWITCHES)) {
      const check = Object.assign(make("input"), { type: "checkbox" });
      check.onchange = () => this.change({ [field]: check.checked });
      this.refreshers.push((body) => (check.checked = body[field] ?? false));
      button("body-reset").before(make("label", check, label));
    }
  }

  get name() {
    return this.choice.value;
  }

  greet({ bodies, defaultBody, canBake, keepsLevel }: Hello) {
    this.baked = bodies;
    this.choice.replaceChildren(...bodies.map(({ name }) => new Option(name, name)));
    const named = (wanted: string | null) => bodies.find(({ name }) => name === wanted);
    const chosen = named(address.get("body")) ?? named(defaultBody) ?? bodies[0];
    this.choice.value = chosen.name;
    this.choice.hidden = bodies.length < 2;
    if (!keepsLevel) [this.edited, this.scale] = [[], chosen.height];
    for (const control of box("body-controls").querySelectorAll("input"))
      control.disabled = !canBake;
    box("body-fixed").hidden = canBake;
    this.refresh();
  }

  show({ isBusy, failure, edited }: BakeState) {
    this.edited = edited;
    box("baking").hidden = !isBusy;
    box("failure").hidden = failure === null || isBusy;
    setText(box("failure"), `${sentence(failure ?? "")}. The last good bake is still shown.`);
    this.refresh();
  }

  bake(body: Body) {
    this.edited = [body, ...this.edited];
    this.send({ type: "bake", body });
  }

  private get body() {
    return [...this.edited, ...this.baked].find(({ name }) => name === this.name);
  }

  private change(fields: Partial<Body>) {
    if (this.body) this.bake({ ...this.body, ...fields });
  }

  private refresh() {
    const { body } = this;
    button("body-reset").hidden = this.edited.length === 0;
    if (body) for (const refresh of this.refreshers) refresh(body);
  }
}
