import { WayworldError } from "./error.js";
import * as l from "./generated/layout.js";
import { LevelBase } from "./generated/level.js";
import type { Palette } from "./generated/palette.js";
import type { ColumnSpan, TerrainSettings } from "./generated/types.js";
import * as m from "./memory.js";
import { Made } from "./object.js";

/** Gives the contents of one of a pack's files. */
export type FileSource = (name: string) => Promise<Uint8Array>;

/**
 * Gives the spans, in any order, of the 16 by 16 voxel columns whose least is 16 times `x` and `z`.
 * It must always give the same, and can't call Wayworld. If it throws, the read fails.
 */
export type PatchReader = (x: number, z: number) => readonly ColumnSpan[];

/** What a world is baked from, or a pack that has been baked. */
export class Level extends LevelBase {
  #source?: FileSource;
  readonly #pending = new Set<Promise<void>>();

  /** A level that is read from the game's own storage or generator, as it is needed. */
  static custom(read: PatchReader, settings: TerrainSettings = {}, palette?: Palette): Level {
    m.begin();
    const [given, result] = [
      m.pass(settings, l.sizeTerrainSettings, l.writeTerrainSettings),
      m.take(8),
    ];
    const reader = m.register((x, z, at, capacity) => {
      const spans = read(x, z);
      if (spans.length <= capacity)
        spans.forEach((span, index) => l.writeColumnSpan(at + index * l.sizeColumnSpan, span));
      return spans.length;
    });
    m.call(() => m.wasm.ww_level_custom(0, 0, reader, given, palette?.handle ?? 0n, result));
    return new Level(new Made(m.readU64(result)));
  }

  /**
   * Opens the pack in a folder of a static web host. Its worlds fetch files as they need them, and
   * never wait for one. A query in the URL goes with every request.
   */
  static fetch(
    folder: string | URL,
    options: RequestInit & { cacheBytes?: bigint } = {},
  ): Promise<Level> {
    // A worker has only a location, and Node has neither.
    const { document, location } = globalThis as { document?: Document; location?: Location };
    const base = document?.baseURI ?? location?.href;
    return Level.stream(async (name) => {
      const url = new URL(folder, base);
      url.pathname = url.pathname.replace(/\/?$/, `/${name}`);
      const response = await fetch(url, options);
      if (response.ok) return new Uint8Array(await response.arrayBuffer());
      await response.body?.cancel();
      const status = response.status === 404 ? "missing" : "io";
      throw new WayworldError(
        status,
        `${url.origin}${url.pathname} gave the status ${response.status}`,
      );
    }, options.cacheBytes);
  }

  /** Opens a pack whose files come from a function, which may read a disk or an archive. */
  static async stream(source: FileSource, cacheBytes?: bigint): Promise<Level> {
    const level = Level.openManifest(await source("manifest.json"), cacheBytes);
    level.#source = source;
    return level;
  }

  /**
   * Repeats a call until the files that it needs have come. Without them `build` with `allLoaded`,
   * `restore`, `load`, `edit`, `applyDelta` and `removeProp` throw `"notLoaded"`.
   */
  async whenLoaded<T>(call: () => T): Promise<T> {
    for (;;) {
      try {
        return call();
      } catch (error) {
        if (!(error instanceof WayworldError && error.status === "notLoaded")) throw error;
        this.fetchRequested();
        if (this.#pending.size === 0) throw error;
        await Promise.all(this.#pending);
      }
    }
  }

  /** @internal */
  fetchRequested(): void {
    for (let name; this.#source && (name = this.takeRequest());) {
      const done = this.#answer(name, this.#source).finally(() => this.#pending.delete(done));
      this.#pending.add(done);
    }
  }

  async #answer(name: string, source: FileSource): Promise<void> {
    try {
      const contents = await source(name);
      if (this.#source) this.deliver(name, contents);
    } catch (error) {
      const reason = error instanceof Error ? error.message : String(error);
      if (this.#source) this.fail(name, reason.replaceAll("\0", ""));
    }
  }

  /** Frees it now. Its worlds go on, but can fetch no more files. */
  override dispose(): void {
    this.#source = undefined;
    super.dispose();
  }
}
