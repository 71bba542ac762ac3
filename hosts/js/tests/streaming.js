// Packs whose files come late, damaged or never.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { Builder, Feed, Level, Recipe } from "wayworld";
import { serve } from "../example/serve.js";
import { fails, pack, run } from "./harness.js";

/** @param {string} name */
const read = (name) => readFile(join(pack, name));
const HOLE = /** @type {const} */ ({ kind: "dig", voxels: { min: [9, 20, 9], max: [9, 90, 9] } });

/** @type {(world: import("wayworld").World, kind: import("wayworld").EventKind) => Promise<import("wayworld").WorldEvent>} */
async function until(world, kind) {
  for (let tick = 0; tick < 100_000; tick++) {
    const event = run(world, 1).find((each) => each.kind === kind);
    if (event) return event;
    await setImmediate();
  }
  assert.fail(`there was no ${kind}`);
}

test("a slow host stalls no tick and fails no load", async () => {
  const level = Level.openManifest(await read("manifest.json"), 1n);
  const builder = new Builder(level);
  builder.setScatter(Recipe.countryside(), 1n);
  const world = builder.build();
  world.watchGround(20, 20);
  // Far longer than all the attempts at a file that fails.
  assert.deepEqual(run(world, 700), []);
  const asked = [level.takeRequest(), level.takeRequest()];
  assert.deepEqual(
    [asked.map((name) => name.slice(-4)).sort(), level.takeRequest()],
    [["wnav", "wvox"], ""],
  );
  for (const name of asked) level.deliver(name, await read(name));
  const kinds = new Set(run(world, 20).map(({ kind }) => kind));
  assert(kinds.has("groundFound") && kinds.has("regionLoaded") && !kinds.has("failed"));

  // Both are over the cache's one byte, so the next world has to ask again.
  fails("notLoaded", () => builder.build().load([[0, 0, 0]]), /wnav: it has not been delivered/);
  fails("missing", () => level.deliver("other.wnav", [1]));
  level.dispose();
  fails("io", () => builder.build().load([[0, 0, 0]]), /level has been destroyed/);
});

test("a failed fetch and a damaged file are events, and are tried again", async () => {
  let attempts = 0;
  const level = await Level.stream(async (name) => {
    if (name.endsWith(".wnav") && ++attempts === 1) throw new Error("the line is down");
    return (await read(name)).subarray(attempts === 2 ? 1 : 0);
  });
  const world = new Builder(level).build();
  world.watchFocus([20, 40, 20], 9);
  assert.match((await until(world, "regionLoadFailed")).message ?? "", /wnav: the line is down/);
  assert.equal((await until(world, "regionLoadFailed")).status, "damaged");
  await until(world, "regionLoaded");
  assert.deepEqual([attempts, world.regionState([0, 0, 0])], [3, "loaded"]);
});

test("calls that need files can be awaited, and lose nothing", async (context) => {
  const { server: host, url } = await serve(pack);
  context.after(() => host.close().closeAllConnections());
  await assert.rejects(Level.fetch(`${url}elsewhere`), { status: "missing", message: /404/ });
  const [near, far] = [await Level.fetch(`${url}pack?key=1`), await Level.fetch(`${url}pack/`)];
  const server = await near.whenLoaded(() => new Builder(near, { allLoaded: true }).build());
  const floor = server.topFloor(9, 9);
  fails("notLoaded", () => server.edit(HOLE));
  await near.whenLoaded(() => server.edit(HOLE));
  server.tick();
  assert.notDeepEqual(server.topFloor(9, 9), floor);

  const client = new Builder(far, { role: "client" }).build();
  const delta = new Feed(server).next([0, 0, 0], 9);
  fails("notLoaded", () => client.applyDelta(delta));
  await far.whenLoaded(() => client.applyDelta(delta));
  await far.whenLoaded(() => client.load(client.regions()));
  assert.deepEqual(client.topFloor(9, 9), server.topFloor(9, 9));

  const broken = await Level.stream((name) => read(name === "manifest.json" ? name : "absent"));
  await assert.rejects(
    broken.whenLoaded(() => new Builder(broken).build().edit(HOLE)),
    { status: "io" },
  );
});
