import { readEvent, sizeEvent, sizePose } from "./generated/layout.js";
import { Search } from "./generated/search.js";
import type * as t from "./generated/types.js";
import { WorldBase } from "./generated/world.js";
import type { Level } from "./level.js";
import * as m from "./memory.js";
import { Poses } from "./poses.js";

/** Something that has happened. Each kind names the fields that it sets, and the rest are zero. */
export interface WorldEvent extends t.Event {
  /** What went wrong, if the status is not `"ok"`. */
  message?: string;
}

/** The result of a search. It is plain data, and yours to keep. */
export interface Route {
  /** How the search ended. */
  outcome: t.Outcome;
  /** In cells. */
  cost: number;
  /** Three numbers for every node from the start to the goal. */
  places: Int32Array<ArrayBuffer>;
  /** The ends of straight legs at any angle, if they were asked for. */
  waypoints: t.Vector[];
  /** The doors and links on the way, in order. */
  usages: t.Usage[];
  /** After `"notLoaded"`, the regions to load, the most useful first. */
  missing: t.RegionKey[];
}

/** A way between two points as straight legs. It is plain data, and yours to keep. */
export interface Path {
  /** How the search ended. */
  outcome: t.Outcome;
  /** In world units, from the start to the goal. */
  corners: t.Vector[];
  /** As seen from above, in world units. */
  length: number;
  /** The doors, drops and links on the way, in order. Each `step` is the corner that its leg ends on. */
  usages: t.Usage[];
  /** After `"notLoaded"`, the regions to load, the most useful first. */
  missing: t.RegionKey[];
}

/** A whole world, which a game ticks at a fixed rate. A `Builder` makes it. */
export class World extends WorldBase {
  /** @internal */
  level?: Level;
  #search?: Search;

  /** Advances it by one tick, and starts to fetch the files that it lacks. */
  override tick(): void {
    super.tick();
    this.level?.fetchRequested();
  }

  /** What happened in the last tick and in the calls before it, in order. */
  events(): WorldEvent[] {
    m.begin();
    const at = m.collect(sizeEvent, (items, capacity, count) =>
      m.wasm.ww_world_events(this.handle, items, sizeEvent, capacity, count),
    );
    const events: WorldEvent[] = m.readList(at, sizeEvent, readEvent);
    events.forEach((event, index) => {
      if (event.status === "ok") return;
      event.message = m.readText(
        m.collect(1, (text, capacity, count) =>
          m.wasm.ww_world_event_message(this.handle, index, text, capacity, count),
        ),
      );
    });
    return events;
  }

  /** Looks for a path between two points, which starts and ends as near to them as the body fits. */
  findPath(from: t.Vector, to: t.Vector, walker?: t.Walker): Path {
    const search = (this.#search ??= new Search(this));
    const { outcome, length, usageCount, missingCount } = search.findPath(from, to, walker);
    return {
      outcome,
      corners: search.corners(),
      length,
      usages: usageCount > 0 ? search.pathUsages() : [],
      missing: missingCount > 0 ? search.pathMissing() : [],
    };
  }

  /** Looks for a route through loaded land. A `Search` can also pause, and watch its route. */
  findRoute({ waypoints, ...request }: t.Request & { waypoints?: boolean }): Route {
    const search = (this.#search ??= new Search(this));
    const { outcome, cost, usageCount, missingCount } = search.findRoute(request);
    return {
      outcome,
      cost,
      places: search.places(),
      waypoints: waypoints && outcome === "found" ? search.waypoints() : [],
      usages: usageCount > 0 ? search.usages() : [],
      missing: missingCount > 0 ? search.missing() : [],
    };
  }

  /** Says whether a request has a route, without looking for it. */
  reach(request: t.Request): t.Reach {
    return (this.#search ??= new Search(this)).reach(request);
  }

  /** Where to draw every agent, `fraction` of the way from the tick before the last to the last. */
  poses(fraction: number, into = new Poses()): Poses {
    return into.fill((items, capacity, count) =>
      m.wasm.ww_world_poses(this.handle, m.asF64(fraction), items, sizePose, capacity, count),
    );
  }

  /** On a client, the same for the server's other agents. They have their indices on the server. */
  remotePoses(fraction: number, into = new Poses()): Poses {
    return into.fill((items, capacity, count) =>
      m.wasm.ww_world_remote_poses(
        this.handle,
        m.asF64(fraction),
        items,
        sizePose,
        capacity,
        count,
      ),
    );
  }

  override dispose(): void {
    this.#search?.dispose();
    super.dispose();
  }
}
