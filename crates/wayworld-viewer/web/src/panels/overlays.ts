import { address } from "../address";
import { box, button, isPressed, make, setPressed } from "../dom";
import type { Hello, Layer } from "../protocol";

/** Each button, with the layer that it needs of the server. */
const OVERLAYS = {
  walkable: "surface",
  islands: "surface",
  links: "links",
  paths: "paths",
  lattice: "lattice",
  portals: "portals",
  flow: "flow",
  occupancy: "occupancy",
} as const;
type Overlay = keyof typeof OVERLAYS;
const NAMES = Object.keys(OVERLAYS) as Overlay[];

/** In a larger crowd, paths would hide the level. */
const MAX_AGENTS_WITH_PATHS = 300;

/** The overlays' buttons, and what each overlay says of itself. */
export class OverlayPanel {
  private notes: Partial<Record<Layer, string>> = {};

  constructor(onChange: () => void) {
    for (const name of NAMES) {
      button(name).onclick = () => {
        setPressed(name, !isPressed(name));
        address.set("show", NAMES.filter(isPressed).join());
        this.showNotes(this.notes);
        onChange();
      };
    }
  }

  greet({ kind, agents, keepsLevel }: Hello) {
    if (keepsLevel) return;
    const usual = [
      "links",
      kind === "mesh" && "walkable",
      agents <= MAX_AGENTS_WITH_PATHS && "paths",
    ];
    const shown: unknown[] = address.get("show")?.split(",") ?? usual;
    for (const name of NAMES) setPressed(name, shown.includes(name));
  }

  get wanted() {
    const layers = Object.fromEntries(NAMES.map((name) => [OVERLAYS[name], false]));
    for (const name of NAMES.filter(isPressed)) layers[OVERLAYS[name]] = true;
    return layers as Record<Layer, boolean>;
  }

  showNotes(notes: Partial<Record<Layer, string>>) {
    this.notes = notes;
    const labels = new Map(
      NAMES.filter(isPressed).map((it) => [OVERLAYS[it], button(it).textContent.trim()]),
    );
    const lines = [...labels].flatMap(([layer, label]) => {
      const note = notes[layer];
      return note ? make("p", `${label}: ${note}`) : [];
    });
    box("notes").replaceChildren(...lines);
  }
}
