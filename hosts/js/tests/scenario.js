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
const GAP = /** @type {const} */ ([{ min: [0, 0, -10], max: [0, 0, -10] }]);

/** @param {WorldSettings} settings */
function yard(settings) {
  const tiles = Array.from({ length: 48 * 48 }, (_, at) => {
    const [x, z] = [(at % 48) - 24, Math.floor(at / 48) - 24];
    const isWall = x === 0 ? Math.abs(z) !== 10 : x % 7 === 0 && z % 5 === 0;
    return isWall ? Materials.wall : Materials.ground;
  });
  return new Builder(Level.tileMap(48, tiles, -24, -24), settings);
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

/** @param {import("wayworld").Lattice} lattice */
function crowd(lattice) {
  const builder = yard({ lattice });
  const world = builder.build();
  const regions = world.regions();
  for (const key of process.argv[3] === "backwards" ? regions.reverse() : regions)
    world.load([key]);
  const door = world.addDoor(GAP, { state: "locked", keys: KEY });
  world.addLink({ kind: "jump", from: [-3, 0, 22], to: [3, 0, 22], cost: 8 });
  world.paint({ min: [2, 0, 8], max: [5, 0, 12] }, 3);
  world.block({ place: [-1, 0, 9] });
  advance(world, 1);

  /** @type {Request} */
  const across = { from: [-22, 0, -19], goal: [22, 0, 3] };
  printRoute(world, across);
  printRoute(world, { ...across, exact: true });
  printRoute(world, { ...across, walker: { keys: KEY } });
  printRoute(world, {
    ...across,
    goal: {
      nearest: [
        [22, 0, 3],
        [9, 0, 21],
      ],
    },
  });

  let last;
  for (let at = 0; at < 40; at++) {
    last = world.spawn({ place: [-20, 0, at - 20], walker: { keys: at % 2 ? 0n : KEY }, speed: 8 });
    world.go(last, { within: [20, 0, 20 - at], range: 2 });
  }
  const hero = world.spawnCharacter({ target: world.spawnCharacter({ boss: true }) }, last);
  new Sender(world).send({ action: Actions.manualAttack, subject: hero });
  advance(world, 30);
  world.edit({
    kind: "tile",
    voxels: { min: [0, 0, 1], max: [0, 0, 1] },
    material: Materials.ground,
  });
  advance(world, 30);

  const restored = builder.restore(world.save());
  restored.setDoor(door, "closed");
  advance(restored, 60);
}

function refusal() {
  const server = yard({ allLoaded: true }).build();
  const client = yard({ allLoaded: true, role: "client" }).build();
  const door = server.addDoor(GAP);
  const feed = new Feed(server, server.spawn({ place: [-5, 0, -10] }));
  const exchange = () => {
    server.tick();
    client.applyDelta(feed.next([0, 0, 0], 64));
    client.tick();
  };
  exchange();

  server.setDoor(door, "locked");
  const check = feed.receive(client.predict([5, 0, -10]).proposal);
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
crowd("square");
crowd("hex");
refusal();
countryside();
