// What crosses the boundary stays whole, and needs no freeing.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { Level, ChunkMesh, Search, memoryUse } from "wayworld";
import { fails, only, run, tiles } from "./harness.js";

test("arrays stay valid when the memory grows", () => {
  const world = tiles("....").build();
  world.spawn({ place: [2, 0, 0] });
  world.watchCamera({ kind: "allRound", eye: [1, 3, 1] });
  run(world, 5);
  const mesh = new ChunkMesh(world);
  mesh.fill([0, -1, 0]);
  const read = () => [
    world.findRoute({ from: [0, 0, 0], goal: [3, 0, 0] }).places,
    world.poses(1).positions,
    mesh.positions(),
    mesh.indices(),
  ];
  const [held, before] = [read(), memoryUse().bytes];
  const copies = held.map((array) => Array.from(array));
  // An argument larger than the whole memory makes it grow in the middle of a call.
  fails("damaged", () => Level.openManifest(new Uint8Array(before)));
  assert(memoryUse().bytes > before);
  assert(copies.every((copy) => copy.length > 0));
  for (const arrays of [held, read()])
    assert.deepEqual(
      arrays.map((array) => Array.from(array)),
      copies,
    );
});

test("ids and keys above 2^53 survive", () => {
  const world = tiles("....").build();
  const [id, keys] = [2n ** 64n - 1n, 2n ** 63n + 1n];
  world.setOccupant({ kind: "entity", id }, [3, 0, 0]);
  const [first, second] = [0, 1].map((x) => world.spawn({ place: [x, 0, 0], walker: { keys } }));
  world.tick();
  assert(first > 2n ** 53n && Number(first) === Number(second));
  assert.deepEqual([...world.poses(1).agents], [first, second]);
  assert.deepEqual([world.agent(second).place, world.agent(second).keys], [[1, 0, 0], keys]);
  assert.deepEqual(world.occupantsWithin([3, 0, 0], 0.5)[0].occupant, { kind: "entity", id });
});

test("100,000 queries need no free", () => {
  const world = tiles("..").build();
  /** @param {number} count */
  const ask = (count) => {
    for (let at = 0; at < count; at++)
      assert.equal(world.findRoute({ from: [0, 0, 0], goal: [1, 0, 0] }).cost, 1);
  };
  ask(1);
  // The memory has room to spare, in which a leak could hide.
  const fillers = [];
  for (const { bytes } = memoryUse(); memoryUse().bytes === bytes;)
    fillers.push(Level.tileMap(512, new Uint16Array(512 * 512)));
  const before = memoryUse();
  ask(100_000);
  assert.deepEqual(memoryUse(), before);
  fillers.forEach((level) => level.dispose());
});

test("forgotten objects are freed, but not a world that is still searched", async () => {
  const collect = async () => {
    for (let round = 0; round < 4; round++) {
      globalThis.gc?.();
      await setTimeout(5);
    }
    return memoryUse().objects;
  };
  const before = await collect();
  const held = [new Search(tiles("....").build())];
  tiles("....")
    .build()
    .findRoute({ from: [0, 0, 0], goal: [3, 0, 0] });
  assert((await collect()) > before);
  assert.equal(held.pop()?.findRoute({ from: [0, 0, 0], goal: [3, 0, 0] }).cost, 3);
  assert.equal(await collect(), before);
});

test("bad input is refused, not wrapped or rounded", () => {
  const [world, other] = [tiles("....").build(), tiles("....").build()];
  const agent = world.spawn({ place: [0, 0, 0] });
  fails("invalid", () => world.go(agent, [0.5, 0, 0]), /0.5 is not a whole number/);
  fails("invalid", () => world.go(agent, [2 ** 32, 0, 0]));
  fails("invalid", () => world.setWalker(agent, { keys: -1n }));
  fails("invalid", () => world.walk(agent, new Int32Array(4)));
  fails("invalid", () => world.save("cut\0short"));
  fails("invalid", () => Level.tileMap(1, [65537]));
  fails("invalid", () => world.watchCamera({ kind: "matrix", matrix: [1] }));
  // @ts-expect-error There is no such state.
  const addAjar = () => world.addDoor([only([1, 0, 0])], { state: "ajar" });
  fails("invalid", addAjar, /open, closed, locked/);
  // @ts-expect-error An agent is an object.
  fails("invalid", () => world.spawn([0, 0, 1]), /\[0, 0, 1\] is not an object of the type Agent/);
  // @ts-expect-error The key is mistyped.
  fails("invalid", () => world.spawn({ place: [0, 0, 0], sped: 3 }), /sped is not a key/);
  // @ts-expect-error A place has three numbers.
  fails("invalid", () => world.go(agent, [4, 0]), /Place of 3 numbers/);
  for (const wild of [NaN, Infinity]) {
    fails("invalid", () => world.setSpeed(agent, wild));
    fails("invalid", () => world.pose(agent, wild));
    fails("invalid", () => world.paint(only([1, 0, 0]), wild));
  }
  fails("stale", () => other.stop(agent));
  world.dispose();
  world.dispose();
  fails("stale", () => world.tick());
});
