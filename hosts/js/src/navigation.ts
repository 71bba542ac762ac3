// The same classes on a smaller module. A bundler copies every module that a file names, so only
// types may come from index.ts.

import { load, type ModuleSource } from "./loader.js";

export type * from "./index.js";
export { Level } from "./level.js";
export { World } from "./world.js";
export { Builder } from "./builder.js";
export { WayworldError } from "./error.js";
export { Palette } from "./generated/palette.js";
export { Part } from "./generated/part.js";
export { Search } from "./generated/search.js";
export { Layers, Materials } from "./generated/public.js";
export { Poses } from "./poses.js";
export { memoryUse, version } from "./loader.js";

/** Loads the navigation module, by default from beside this file. Await it before any other call. */
export function init(source?: ModuleSource): Promise<void> {
  // The path is written as in index.ts, for Vite.
  source ??= new URL("wayworld/../navigation.wasm", import.meta.url);
  return load("wayworld/navigation", source);
}
