/** Keeps the view in the page's address, so that a reload or a link shows the same. */

import { throttled } from "./dom";

const settings = new URLSearchParams(location.search);
let pose = location.hash.slice(1);

// Safari allows 100 changes in 30 seconds.
const write = throttled(320, () => {
  const query = settings
    .toString()
    .replaceAll("%2C", ",")
    .replace(/(\b(plain|fly))=(?=&|$)/g, "$1");
  history.replaceState(null, "", `?${query}#${pose}`);
});

export const address = {
  get: (name: string) => settings.get(name),

  /** `null` takes it out. */
  set(name: string, value: string | null) {
    if (settings.get(name) === value) return;
    if (value === null) settings.delete(name);
    else settings.set(name, value);
    write(null);
  },

  /** A setting's numbers, if it has exactly `count` of them. */
  numbers(name: string, count: number) {
    const numbers = (settings.get(name) ?? "").split(",").map(parseFloat);
    return numbers.length === count && numbers.every((it) => Math.abs(it) < 1e9) ? numbers : null;
  },

  get pose() {
    return pose;
  },

  set pose(text: string) {
    if (pose === text) return;
    pose = text;
    write(null);
  },

  /** Forgets the view of any other level that has been served at this address. */
  open(level: string) {
    if ((settings.get("level") ?? level) !== level) {
      for (const name of [...settings.keys()])
        if (!["token", "plain"].includes(name)) settings.delete(name);
      pose = "";
    }
    this.set("level", level);
  },
};
