// Loads one of the package's modules. Every entry point then calls that one.

import { WayworldError } from "./error.js";
import * as m from "./memory.js";

/** A module, or where to fetch it. */
export type ModuleSource = string | URL | BufferSource | WebAssembly.Module;

const MAGIC = "\0asm";

let started: { entry: string; done: Promise<void> } | undefined;

/** @internal */
export function load(entry: string, source: ModuleSource): Promise<void> {
  if (started && started.entry !== entry) {
    const message = `the init() of "${started.entry}" has been called; a thread has one module`;
    return Promise.reject(new WayworldError("invalid", message));
  }
  const start = async (): Promise<void> => {
    const instance = await WebAssembly.instantiate(await compile(source), m.imports);
    m.start(Object.setPrototypeOf({ ...instance.exports }, missingExports(entry)) as m.Module);
  };
  started ??= {
    entry,
    done: start().catch((error: unknown) => {
      started = undefined;
      throw error;
    }),
  };
  return started.done;
}

/** As a prototype, it is asked only for what the module lacks. */
function missingExports(entry: string): object {
  const get = (_: object, name: string | symbol): never => {
    const message = `"${entry}" has no ${String(name)}; take init from "wayworld"`;
    throw new WayworldError("invalid", message);
  };
  return new Proxy({}, { get });
}

async function compile(source: ModuleSource): Promise<WebAssembly.Module> {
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
  if (response.headers.get("content-type") === "application/wasm")
    return WebAssembly.compileStreaming(response);
  const bytes = await response.arrayBuffer();
  // Many hosts answer with their index page when a file is missing.
  if (new TextDecoder().decode(bytes.slice(0, MAGIC.length)) !== MAGIC)
    throw new Error(`${response.url} is not a WebAssembly module; give init() the module's URL`);
  return WebAssembly.compile(bytes);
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
