import * as m from "./memory.js";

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

type Source = string | URL | BufferSource | WebAssembly.Module;

let started: Promise<void> | undefined;

/** Loads the module, by default from beside this file. Await it before any other call. */
export function init(source: Source = new URL("wayworld.wasm", import.meta.url)): Promise<void> {
  started ??= compile(source)
    .then((module) => WebAssembly.instantiate(module, m.imports))
    .then((instance) => m.start(instance.exports as unknown as m.Module))
    .catch((error: unknown) => {
      started = undefined;
      throw error;
    });
  return started;
}

async function compile(source: Source): Promise<WebAssembly.Module> {
  if (typeof source === "string" || source instanceof URL) return download(source);
  return source instanceof ArrayBuffer || ArrayBuffer.isView(source)
    ? WebAssembly.compile(source as BufferSource)
    : source;
}

async function download(url: string | URL): Promise<WebAssembly.Module> {
  if (String(url).startsWith("file:")) {
    // Not imported, so that a bundler has nothing to resolve.
    const { readFile } = process.getBuiltinModule("node:fs/promises");
    return WebAssembly.compile(await readFile(new URL(url)));
  }
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${response.url} gave the status ${response.status}`);
  // Streaming is refused unless the host knows the file's type.
  return response.headers.get("content-type") === "application/wasm"
    ? WebAssembly.compileStreaming(response)
    : WebAssembly.compile(await response.arrayBuffer());
}

/** The library's release, such as "0.1.0". */
export function version(): string {
  m.begin();
  return m.readTerminated(m.wasm.ww_version());
}

/** How many objects have been made and not freed, and the size of the module's memory. */
export function memoryUse(): { objects: number; bytes: number } {
  m.begin();
  return { objects: m.wasm.ww_object_count(), bytes: m.wasm.memory.buffer.byteLength };
}
