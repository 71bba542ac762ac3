import { Bar, box, make, setText } from "../dom";
import type { Figures } from "../protocol";
import type { Slots } from "../slots";

const count = (value: number) => value.toLocaleString("en");
const mebibytes = (bytes: number) => `${(bytes / 2 ** 20).toFixed(1)} MiB`;

/** Tick times, memory and streaming. */
export class FiguresPanel {
  sight = { drawn: 0, loading: 0 };
  pendingOverlays = 0;
  private readonly bars = new Map<string, Bar>();
  private readonly values = new Map<string, HTMLElement>();

  show(figures: Figures, slots: Slots, heldChunks: number) {
    const total = figures.phases.reduce((sum, [, time]) => sum + time, 0);
    setText(box("tick-time"), `${total.toFixed(2)} ms`);
    for (const [name, time] of figures.phases) {
      const bar = this.bars.get(name) ?? new Bar(box("phases"), name);
      this.bars.set(name, bar);
      bar.set(time, total, time.toFixed(2));
    }
    const world = (name: string) => count(slots.get(`world.${name}`));
    const rows = {
      Ticks: world("tick"),
      Agents: world("agents"),
      "Moving / stuck": `${world("agents_walking")} / ${world("agents_stuck")}`,
      Arrivals: world("arrivals"),
      Props: world("props"),
      "Regions / loading": `${world("regions_loaded")} / ${world("regions_loading")}`,
      "Region memory": mebibytes(slots.get("world.region_bytes")),
      "Process memory": figures.resident === null ? "unknown" : mebibytes(figures.resident),
      "Chunks / map tiles": `${world("chunks_loaded")} / ${count(figures.tiles)}`,
      "Loads / unloads": `${count(figures.chunkLoads)} / ${count(figures.chunkUnloads)}`,
      "Chunks in view": count(this.sight.drawn),
      "Chunks in this tab": count(heldChunks),
      "Still to come": count(this.sight.loading + this.pendingOverlays),
    };
    for (const [name, text] of Object.entries(rows)) setText(this.value(name), text);
  }

  private value(name: string) {
    const value = this.values.get(name) ?? make("dd");
    if (!value.isConnected) {
      value.dataset.figure = name;
      box("figures").append(make("dt", name), value);
      this.values.set(name, value);
    }
    return value;
  }
}
