// Every kind of level, and what is drawn of one.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as THREE from "three";
import { Batches, Builder, Layers, Level, Materials, ChunkMesh, Palette, Recipe } from "wayworld";
import { fails, load, run, tiles } from "./harness.js";

test("a palette sets costs, and a profile overrules them", () => {
  const palette = new Palette();
  const kind = palette.addKind("mud", Layers.ground, 3);
  const mud = palette.add("mud", { color: 0x804020, kind });
  assert.deepEqual([palette.materials()[mud].color, palette.materialName(mud)], [0x804020, "mud"]);
  assert.deepEqual([palette.kindNamed("mud"), palette.materialNamed("lava")], [kind, undefined]);
  const world = load(Level.tileMap(3, [mud, mud, mud], 0, 0, palette));
  const profiles = [0, world.addProfile({}, [{ kind, multiplier: 2 }])];
  const costs = profiles.map(
    (profile) => world.findRoute({ from: [0, 0, 0], goal: [2, 0, 0], walker: { profile } }).cost,
  );
  assert.deepEqual(costs, [6, 4]);
});

test("voxels, with two bodies", () => {
  const [level, chunk] = [Level.voxels(1), new Uint16Array(4096)];
  chunk[1 + 16 * 2 + 256 * 3] = Materials.ground;
  level.insertChunk([0, 0, 0], chunk);
  level.fill({ min: [1, 6, 2], max: [1, 6, 2] }, Materials.wall);
  const builder = new Builder(level, { allLoaded: true });
  builder.addBody("dwarf", {});
  builder.addBody("giant", { height: 3 });
  const world = builder.build();
  assert.deepEqual(world.topFloor(1, 2), [1, 4, 2]);
  assert.equal(world.topFloor(1, 2, { profile: world.addProfile({ body: 1 }) }), undefined);
});

test("a heightmap, with a sea", () => {
  const world = load(Level.heightmap(3, [1, 4, 4.5], { voxelSize: 2, hasSea: true, seaLevel: 2 }));
  assert.equal(world.topFloor(0, 0), undefined);
  assert.deepEqual(world.position(world.topFloor(2, 0) ?? assert.fail()), [5, 9, 1]);
});

test("triangles", () => {
  const level = Level.mesh({ cell: 0.5 });
  level.addTriangles([0, 1, 0, 0, 1, 6, 6, 1, 6, 6, 1, 0], [0, 1, 2, 0, 2, 3], Materials.ground);
  fails("invalid", () => level.addTriangles([0, 0], [], Materials.ground));
  const world = load(level);
  const [from, goal] = [world.snap([1.2, 1, 3.2]), world.snap([5.2, 1, 3.2])];
  assert(from && goal);
  assert.equal(world.findRoute({ from, goal }).cost, 8);
});

test("meshes, map tiles and props follow a camera", () => {
  const recipe = new Recipe();
  recipe.addEntry("wood", "oak.glb", { turn: 180, minScale: 0.5, maxScale: 2 });
  recipe.addEntry("wood", "ash.glb");
  recipe.addLayer("trees", "wood", { spacing: 2 });
  const builder = tiles(...Array.from({ length: 16 }, () => ".".repeat(16)));
  builder.setScatter(Recipe.fromJson(recipe.toJson()), 1n);
  const world = builder.build();
  const watcher = world.watchCamera({
    kind: "orthographic",
    eye: [8, 20, 0],
    target: [8, 0, 8],
    height: 40,
  });
  const events = run(world, 5);
  assert.deepEqual(world.visible(watcher), [[0, -1, 0]]);
  assert(events.some((event) => event.kind === "shown" && event.watcher === watcher));
  assert.deepEqual(
    [world.mapTile(0, 0)[255], world.voxel([3, -1, 3])],
    [{ height: 0, material: 1 }, 1],
  );

  const mesh = new ChunkMesh(world);
  const info = { origin: [0, -16, 0], vertexCount: 24, indexCount: 36, opaqueIndexCount: 36 };
  assert.deepEqual(
    [mesh.fill([0, -1, 0]), mesh.normals().length, mesh.materials()[0]],
    [info, 72, 1],
  );

  const batches = new Batches(world);
  const [runs, instances] = [batches.fill(world.visible(watcher)), batches.instances()];
  assert.deepEqual(
    runs.map(({ pick }) => world.pickAsset(pick)),
    ["oak.glb", "ash.glb"],
  );
  assert.deepEqual(
    [runs[1].first, runs[1].first + runs[1].count],
    [runs[0].count, instances.length],
  );
  assert.equal(events.filter(({ kind }) => kind === "propAppeared").length, instances.length);

  const { position, scale } = instances[0].transform;
  const turn = new THREE.Quaternion(1, 2, 3, 4).normalize();
  const transform = {
    position,
    rotation: turn.toArray(),
    scale: /** @type {const} */ ([1, 2, scale[0]]),
  };
  for (const { id } of instances) world.removeProp(id);
  const added = world.addProp(world.pick("wood", 1), transform);
  assert(
    run(world, 1).some(({ kind, prop }) => kind === "propVanished" && prop === instances[0].id),
  );
  assert.deepEqual(
    [world.prop(instances[0].id), world.prop(added)?.pick],
    [undefined, runs[1].pick],
  );
  batches.fill([
    [0, -1, 0],
    [0, 0, 0],
  ]);
  const offset = new THREE.Vector3(...position).subScalar(1);
  const { elements } = new THREE.Matrix4().compose(
    offset,
    turn,
    new THREE.Vector3(...transform.scale),
  );
  const matrix = batches.matrices([1, 1, 1]);
  assert(elements.every((number, at) => Math.abs(number - matrix[at]) < 1e-5));
});

test("a pick has its bounds and properties", () => {
  const builder = new Builder(Level.generator(1n));
  builder.setScatter(Recipe.countryside(), 1n);
  const world = builder.build();
  const pick = world.pick("rocks", 0);
  assert.match(world.pickProperties(pick), /"shape":"rock"/);
  assert((world.pickBounds(pick)?.max[1] ?? 0) > 0);
  assert.equal(world.pickVariant(pick), undefined);
});

test("a body takes the sizes that it isn't given from the level's own", () => {
  const level = Level.mesh({});
  level.addTriangles([0, 0, 0, 0, 0, 6, 6, 0, 6, 6, 0, 0], [0, 1, 2, 0, 2, 3], Materials.ground);
  level.addTriangles(
    [6, 0.8, 0, 6, 0.8, 6, 9, 0.8, 6, 9, 0.8, 0],
    [0, 1, 2, 0, 2, 3],
    Materials.ground,
  );
  const outcomes = [{ swim: true }, { climb: 1 }].map((body) => {
    const builder = new Builder(level, { allLoaded: true });
    builder.addBody("scout", body);
    return builder.build().findPath([3, 0, 3], [7.5, 0.8, 3]).outcome;
  });
  assert.deepEqual(outcomes, ["unreachable", "found"]);
});
