import { BuilderBase } from "./generated/builder.js";
import type { WorldSettings } from "./generated/types.js";
import type { Level } from "./level.js";
import type { World } from "./world.js";

/** Sets worlds up. It can build any number. */
export class Builder extends BuilderBase {
  readonly #level: Level;

  /** A builder for a level. One that is no pack is baked a region at a time, as it is needed. */
  constructor(level: Level, settings?: WorldSettings) {
    super(level, settings);
    this.#level = level;
  }

  override build(): World {
    return Object.assign(super.build(), { level: this.#level });
  }

  override restore(save: ArrayLike<number>): World {
    return Object.assign(super.restore(save), { level: this.#level });
  }
}
