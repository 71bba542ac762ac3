import assert from "node:assert/strict";
import { Builder, init, Level, WayworldError } from "wayworld";

await init();

export const pack = process.env.WAYWORLD_PACK ?? assert.fail("set WAYWORLD_PACK");

/** @type {(...rows: string[]) => Builder} */
export const tiles = (...rows) => new Builder(Level.fromRows(rows.join("\n")), { allLoaded: true });

/** @type {(place: import("wayworld").Place) => import("wayworld").Volume} */
export const only = (place) => ({ min: place, max: place });

/** @type {(status: import("wayworld").Status, call: () => unknown, message?: RegExp) => void} */
export function fails(status, call, message = /./) {
  assert.throws(call, { name: WayworldError.name, status, message });
}

/** @type {(world: import("wayworld").World, ticks: number) => import("wayworld").WorldEvent[]} */
export function run(world, ticks) {
  return Array.from({ length: ticks }).flatMap(() => {
    world.tick();
    return world.events();
  });
}

/** @param {Level} level */
export const load = (level) => new Builder(level, { allLoaded: true }).build();

/** @type {(value: number, wanted: number, within: number) => void} */
export function near(value, wanted, within) {
  assert.ok(Math.abs(value - wanted) < within, `${value} is not within ${within} of ${wanted}`);
}
