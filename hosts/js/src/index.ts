import { load, type ModuleSource } from "./loader.js";

export { Level, type FileSource, type PatchReader } from "./level.js";
export { World, type Path, type Route, type WorldEvent } from "./world.js";
export { Builder } from "./builder.js";
export { WayworldError } from "./error.js";
export type { Goal, InstanceId, Value } from "./forms.js";
export { Batches } from "./generated/batches.js";
export { Chunk } from "./generated/chunk.js";
export { ChunkMap } from "./generated/chunkMap.js";
export { ChunkMesh } from "./generated/chunkMesh.js";
export { ChunkReply } from "./generated/chunkReply.js";
export { Collection } from "./generated/collection.js";
export { Danger } from "./generated/danger.js";
export { DrawSet } from "./generated/drawSet.js";
export { Feed } from "./generated/feed.js";
export { Palette } from "./generated/palette.js";
export { Part } from "./generated/part.js";
export { Picker } from "./generated/picker.js";
export { Reader } from "./generated/reader.js";
export { Recipe } from "./generated/recipe.js";
export { Scatter } from "./generated/scatter.js";
export { Search } from "./generated/search.js";
export { Sender } from "./generated/sender.js";
export { Streamer } from "./generated/streamer.js";
export { Subscription } from "./generated/subscription.js";
export { Trial } from "./generated/trial.js";
export { Trip } from "./generated/trip.js";
export * from "./generated/public.js";
export { Poses } from "./poses.js";

export { memoryUse, version, type ModuleSource } from "./loader.js";

/** Loads the module, by default from beside this file. Await it before any other call. */
export function init(source?: ModuleSource): Promise<void> {
  // Vite 6 and 7 serve this file from another folder. They take this path for one of the
  // package's `exports`, and to all others it is the file beside this one.
  return load("wayworld", source ?? new URL("wayworld/../wayworld.wasm", import.meta.url));
}
