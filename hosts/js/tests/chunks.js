// A game's own chunks and terrain: culled, streamed and served.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  Builder,
  Chunk,
  ChunkMap,
  ChunkMesh,
  ChunkReply,
  DrawSet,
  Level,
  Materials,
  Streamer,
} from "wayworld";
import { fails, load, only, run } from "./harness.js";

const rock = () => new Chunk(new Uint16Array(4096).fill(Materials.ground));

/** @type {(top: (x: number, z: number) => number) => import("wayworld").ColumnSpan[]} */
const ground = (top) =>
  Array.from({ length: 256 }, (_, at) => {
    const [x, z] = [at >> 4, at & 15];
    return { x, z, bottom: -4, top: top(x, z), material: Materials.ground };
  });

function slab() {
  const level = Level.voxels(1);
  level.fill({ min: [0, -4, 0], max: [31, -1, 31] }, Materials.ground);
  return level;
}

test("a map culls chunks, boxes and shadows", () => {
  const [map, seen, mesh] = [new ChunkMap(), new DrawSet(), new ChunkMesh()];
  map.insert([1, 0, 0], rock());
  map.insert([2, 0, 0], rock());
  map.insert([-2, 1, 0], Chunk.fromOpacity(new Uint8Array(4096).fill(1)));
  const camera = /** @type {const} */ ({
    eye: [8, 8, 8],
    target: [24, 8, 8],
    aspect: 1,
    light: [2, -1, 0],
  });
  assert.deepEqual([map.cull(camera, seen), map.cull(camera, seen)], [true, false]);
  assert.deepEqual(seen.chunks(), [[1, 0, 0]]);
  assert.ok(seen.shadowCasters().some(([x]) => x === -2));
  assert.ok(seen.sees({ min: [12, 7, 7], max: [13, 9, 8] }));
  assert.ok(!seen.sees({ min: [40, 7, 7], max: [41, 9, 8] }));
  assert.ok(seen.seesShadowOf({ min: [-9, 16, 7], max: [-8, 17, 8] }));
  assert.equal(map.mesh([1, 0, 0], mesh).indexCount, 5 * 6);
  map.remove([1, 0, 0]);
  map.cull({ ...camera, occlusion: "fine" }, seen);
  assert.deepEqual(
    [seen.chunks(), map.keys().length, map.voxel([32, 0, 0])],
    [[[2, 0, 0]], 2, Materials.ground],
  );
  fails("invalid", () => new Chunk([1, 2, 3]), /4096/);
  fails("invalid", () => mesh.fill([0, 0, 0]), /no world/);
});

test("a streamer reads a level, and follows its edits", () => {
  const level = slab();
  const streamer = new Streamer(level);
  const player = streamer.watchGround(16, 16);
  streamer.settle();
  const found = streamer.events().find((event) => event.kind === "groundFound");
  assert.deepEqual([found?.watcher, found?.position[1]], [player, 0]);
  streamer.setCamera(player, {
    kind: "allRound",
    eye: [16, 2, 16],
    radiusChunks: 2,
    light: [0, -1, 0],
  });
  streamer.settle();
  assert.deepEqual(
    [
      streamer.visible(player).length,
      streamer.shadowCasters(player).length,
      streamer.info().missing,
    ],
    [4, 4, 0],
  );
  const box = /** @type {const} */ ({ min: [20, 0, 20], max: [21, 2, 21] });
  assert.ok(streamer.sees(player, box) && streamer.seesShadowOf(player, box));
  assert.deepEqual(streamer.mapTile(0, 0)[0], { height: 0, material: Materials.ground });
  assert.ok(streamer.mesh([0, -1, 0], new ChunkMesh()).indexCount > 0);

  level.fill(only([15, -1, 3]), Materials.air);
  streamer.edit(only([15, -1, 3]), level);
  streamer.serve();
  const kinds = streamer.events().map((event) => event.kind);
  assert.ok(kinds.includes("chunkChanged") && kinds.includes("chunkBorderChanged"));
  assert.equal(streamer.voxel([15, -1, 3]), Materials.air);
  streamer.replace([0, -1, 0], rock());
  assert.equal(streamer.voxel([15, -1, 3]), Materials.ground);

  streamer.unwatch(player);
  streamer.serve();
  assert.equal(
    streamer.events().filter(({ kind, watcher }) => kind === "hidden" && watcher === player).length,
    4,
  );
  fails("stale", () => streamer.visible(player));
});

test("a streamer asks the game's own transport, and again after a failure", () => {
  const streamer = new Streamer(Level.voxels(1), {
    tilesInFlight: 0,
    backOff: { first: 1, longest: 1 },
  });
  const hold = streamer.hold(only([0, 0, 0]));
  streamer.moveHold(hold, only([40, 0, 0]));
  streamer.update();
  const [{ request }] = streamer.takeOrders();
  assert.deepEqual(
    [request.subject, request.chunk, streamer.takeOrders()],
    ["chunk", [2, 0, 0], []],
  );
  streamer.receive(ChunkReply.failed(request, "the line is down"));
  streamer.update();
  assert.deepEqual([streamer.events()[0].kind, streamer.events()[0].status], ["chunkFailed", "io"]);
  assert.match(streamer.eventMessage(0), /the line is down/);
  streamer.update();
  streamer.update();
  const reply = ChunkReply.fromChunk(streamer.takeOrders()[0].request, rock());
  streamer.receive(reply);
  fails("stale", () => streamer.receive(reply));
  streamer.update();
  assert.equal(streamer.voxel([40, 0, 0]), Materials.ground);
  streamer.release(hold);
  fails("stale", () => streamer.release(hold));
});

test("a world takes its chunks from the game's server", () => {
  const level = slab();
  const world = new Builder(level, { servedChunks: true }).build();
  const eye = world.watchCamera({
    kind: "allRound",
    eye: [16, 2, 16],
    radiusChunks: 2,
    light: [0, -1, 0],
  });
  run(world, 3);
  assert.deepEqual(world.visible(eye), []);
  for (let tick = 0; tick < 20; tick++) {
    for (const { request, isCancelled } of world.takeChunkOrders()) {
      if (isCancelled) continue;
      const isRaised = request.chunk[0] === 0 && request.chunk[2] === 0;
      world.receiveChunk(
        isRaised
          ? ChunkReply.fromSpans(
              request,
              ground((x) => (x === 3 ? 1 : 0)),
              level,
            )
          : ChunkReply.read(request, level),
      );
    }
    world.tick();
  }
  assert.deepEqual([world.visible(eye).length, world.shadowCasters(eye).length], [5, 5]);
  assert.deepEqual(
    [world.voxel([3, 0, 7]), world.voxel([7, 0, 3])],
    [Materials.ground, Materials.air],
  );
  const far = /** @type {const} */ ({ min: [900, 0, 0], max: [901, 1, 1] });
  assert.ok(
    world.sees(eye, { min: [20, 0, 20], max: [21, 1, 21] }) &&
      !world.sees(eye, far) &&
      !world.seesShadowOf(eye, far),
  );
  world.replaceChunk([0, 0, 0], rock());
  assert.equal(world.voxel([7, 0, 3]), Materials.ground);
});

test("a world is baked from the game's own generator", () => {
  const level = Level.custom((patch) => ground((x) => (16 * patch + x) >> 2), {
    width: 20,
    depth: 4,
  });
  const world = load(level);
  assert.deepEqual([world.topFloor(19, 3), world.topFloor(20, 3)], [[19, 4, 3], undefined]);
  assert.equal(world.findRoute({ from: [0, 0, 0], goal: [19, 4, 0] }).cost, 19);

  const stripes = ground(() => 0).flatMap((span) =>
    [0, 2, 4, 6, 8].map((y) => ({ ...span, bottom: y, top: y + 1 })),
  );
  assert.equal(Level.custom(() => stripes).voxel([-99, 8, 15]), Materials.ground);
});

test("a generator that throws or calls back fails its read alone", (context) => {
  const logged = context.mock.method(console, "error", () => undefined);
  fails("io", () => Level.custom(() => assert.fail("no such patch")).voxel([0, 0, 0]));
  fails("io", () => Level.custom(() => (Level.voxels(1), [])).voxel([0, 0, 0]));
  assert.equal(logged.mock.callCount(), 2);
  fails(
    "invalid",
    () => Level.custom(() => [{ ...ground(() => 0)[0], x: 16 }]).voxel([0, 0, 0]),
    /16/,
  );
  assert.equal(slab().voxel([0, -1, 0]), Materials.ground);
});
