// Prints what hosts/c/reference/src/scenario.rs does. The count of threads is ignored.

import assert from "node:assert/strict";
import {
  Actions,
  Batches,
  Builder,
  Feed,
  init,
  Level,
  Materials,
  ChunkMesh,
  Recipe,
  Sender,
} from "wayworld";

/** @import { Request, World, WorldSettings } from "wayworld" */

const KEY = 1n << 63n;
let middle = 0;

/** @type {(x: number, z: number) => [number, number, number]} */
const inYard = (x, z) => [middle + x, 0, z - middle];
const gap = () => [{ min: inYard(0, -10), max: inYard(0, -10) }];

/** @param {WorldSettings} settings */
function yard(settings) {
  const tiles = Array.from({ length: 48 * 48 }, (_, at) => {
    const [x, z] = [(at % 48) - 24, Math.floor(at / 48) - 24];
    const isWall = x === 0 ? Math.abs(z) !== 10 : x % 7 === 0 && z % 5 === 0;
    return isWall ? Materials.wall : Materials.ground;
  });
  return new Builder(Level.tileMap(48, tiles, middle - 24, -middle - 24), settings);
}

/** @type {(world: World, request: Request) => void} */
function printRoute(world, request) {
  const { cost, places } = world.findRoute(request);
  const parts = Array.from(places, (number, at) => `${at % 3 === 0 ? " " : ","}${number}`);
  console.log(`route ${Math.trunc(cost * 1000)}${parts.join("")}`);
}

/** @type {(world: World, ticks: number) => void} */
function advance(world, ticks) {
  let events = 0;
  for (let tick = 0; tick < ticks; tick++) {
    world.tick();
    events += world.events().length;
  }
  const sum = Math.trunc(world.poses(0.5).positions.reduce((all, part) => all + part, 0) * 1000);
  const hash = world.stateHash().toString(16).padStart(16, "0");
  console.log(`tick ${world.info().ticks} hash ${hash} events ${events} poses ${sum}`);
}

/** @type {(lattice: import("wayworld").Lattice, movement: import("wayworld").Movement) => void} */
function crowd(lattice, movement) {
  const builder = yard({ lattice, movement });
  const world = builder.build();
  const regions = world.regions();
  for (const key of process.argv[3] === "backwards" ? regions.reverse() : regions)
    world.load([key]);
  const door = world.addDoor(gap(), { state: "locked", keys: KEY });
  world.addLink({ kind: "jump", from: inYard(-3, 22), to: inYard(3, 22), cost: 8 });
  world.paint({ min: inYard(2, 8), max: inYard(5, 12) }, 3);
  world.block({ place: inYard(-1, 9) });
  advance(world, 1);

  /** @type {Request} */
  const across = { from: inYard(-22, -19), goal: inYard(22, 3) };
  printRoute(world, across);
  printRoute(world, { ...across, exact: true });
  printRoute(world, { ...across, walker: { keys: KEY } });
  printRoute(world, {
    ...across,
    goal: {
      nearest: [inYard(22, 3), inYard(9, 21)],
    },
  });

  let last;
  for (let at = 0; at < 40; at++) {
    last = world.spawn({
      place: inYard(-20, at - 20),
      walker: { keys: at % 2 ? 0n : KEY },
      speed: 8,
    });
    world.go(last, { within: inYard(20, 20 - at), range: 2 });
  }
  const hero = world.spawnCharacter({ target: world.spawnCharacter({ boss: true }) }, last);
  new Sender(world).send({ action: Actions.manualAttack, subject: hero });
  advance(world, 30);
  world.edit({
    kind: "tile",
    voxels: { min: inYard(0, 1), max: inYard(0, 1) },
    material: Materials.ground,
  });
  advance(world, 30);

  const restored = builder.restore(world.save());
  restored.setDoor(door, "closed");
  advance(restored, 60);
}

/** @param {import("wayworld").Lattice} lattice */
function refusal(lattice) {
  const server = yard({ lattice, allLoaded: true }).build();
  const client = yard({ lattice, allLoaded: true, role: "client" }).build();
  const door = server.addDoor(gap());
  const feed = new Feed(server, server.spawn({ place: inYard(-5, -10) }));
  const exchange = () => {
    server.tick();
    client.applyDelta(feed.next(inYard(0, 0), 64));
    client.tick();
  };
  exchange();

  server.setDoor(door, "locked");
  const check = feed.receive(client.predict(inYard(5, -10)).proposal);
  assert.deepEqual([check.fault, check.door], ["door", door]);
  console.log(`refused step ${check.step} at ${check.place[0]},${check.place[2]}`);

  exchange();
  for (const { kind, place, amount } of client.events()) {
    if (kind === "corrected")
      console.log(`corrected to ${place[0]},${place[2]} for step ${amount}`);
  }
}

function countryside() {
  const builder = new Builder(Level.generator(7n, 64, 64), { allLoaded: true });
  builder.setScatter(Recipe.countryside(), 3n);
  const world = builder.build();
  const [from, to] = [world.snapWithin([4, 60, 4], 200), world.snapWithin([60, 60, 60], 200)];
  assert(from && to);
  printRoute(world, { from, goal: { closest: to } });
  world.go(world.spawn({ place: from }), { closest: to });
  const watcher = world.watchCamera({
    eye: [0, from[1] + 20, 0],
    target: world.position(to),
    aspect: 1.5,
    radiusChunks: 4,
  });
  advance(world, 40);

  const [visible, mesh, batches] = [
    world.visible(watcher),
    new ChunkMesh(world),
    new Batches(world),
  ];
  const indices = visible.reduce((sum, key) => sum + mesh.fill(key).indexCount, 0);
  const [runs, props] = [batches.fill(visible).length, batches.instances().length];
  console.log(`chunks ${visible.length} indices ${indices} batches ${runs} props ${props}`);
}

await init();
for (middle of [0, 1e9]) {
  for (const lattice of /** @type {const} */ (["square", "hex"])) {
    crowd(lattice, "stepping");
    crowd(lattice, "steering");
    refusal(lattice);
  }
}
countryside();
