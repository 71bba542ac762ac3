// Collections, picks, rules and scatter with no world.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Batches, Builder, Collection, Level, Picker, Recipe, Scatter, TagSources } from "wayworld";
import { fails, near, run } from "./harness.js";

/** @type {(...collections: Collection[]) => Recipe} */
function recipeOf(...collections) {
  const recipe = new Recipe();
  recipe.addCollections(collections);
  return recipe;
}

/** @type {(name: string, ...assets: string[]) => Collection} */
const listing = (name, ...assets) =>
  Collection.fromRows(name, JSON.stringify(assets.map((asset) => ({ asset }))));

function forest() {
  const [trees, shrubs] = [new Collection("forest"), new Collection("shrubs")];
  trees.setEntryCategory(trees.addAsset("oak.glb", { weight: 9 }), "tall");
  const low = trees.addSubcollection("shrubs");
  trees.setEntryCategory(low, "low");
  trees.addEntryTag(low, "undergrowth");
  shrubs.addEntryTag(shrubs.addAsset("fern.glb"), "green");
  return recipeOf(trees, shrubs);
}

test("a picker picks as Rust's does, with tags and weights", () => {
  const recipe = forest();
  const picker = new Picker(recipe, "forest", 7n);
  const picks = picker.pickIds(Array.from({ length: 10_000 }, (_, id) => BigInt(id)));
  assert.equal(picks.filter((pick) => pick === recipe.pick("forest", 0)).length, 8983);
  assert.deepEqual(
    [picker.pick({ id: 3n }), ...picker.pickAll([{ id: 4n }])],
    [picks[3], picks[4]],
  );

  const fern = picker.pick({ id: 42n }, "low") ?? assert.fail();
  assert.deepEqual([recipe.pickAsset(fern), recipe.pickHost(fern)], ["fern.glb", "shrubs"]);
  assert.deepEqual(picker.tags({ id: 42n }, 0, "low"), ["green", "undergrowth"]);
  assert.deepEqual(picker.tags({ id: 42n }, TagSources.asset, "low"), ["green"]);
  near(picker.trace({ id: BigInt(picks.indexOf(fern)) })?.probability ?? 0, 0.1, 1e-9);
  assert.equal(picker.pick({ id: 1n }, "wet"), undefined);
  fails(
    "invalid",
    () => new Picker(recipe, "forest", 0n, {}, {}, "error").pick({ id: 1n }, "wet"),
    /wet/,
  );
  assert.notEqual(Picker.pointId("gate"), Picker.pointId("well"));

  assert.deepEqual(
    [recipe.collections(), recipe.allTags("forest")],
    [
      ["forest", "shrubs"],
      ["green", "undergrowth"],
    ],
  );
  assert.deepEqual(
    [recipe.assetPaths("forest", false), recipe.assetCount("forest")],
    [["oak.glb"], 2n],
  );
  assert.ok(recipe.contains("forest", "fern.glb"));
  assert.deepEqual(recipeOf(recipe.flatten("forest")).assetPaths("forest", false), [
    "fern.glb",
    "oak.glb",
  ]);
  assert.deepEqual([...recipe.partition([fern, 0n, fern])], [0, 2]);
});

test("picks by an index, as in the manual's table", () => {
  const recipe = recipeOf(listing("steps", "0", "1", "2"));
  const points = Array.from({ length: 11 }, (_, at) => ({ id: 0n, index: at - 3, hasIndex: true }));
  const rows = {
    ignore: "---012-----",
    clamp: "00001222222",
    tile: "01201201201",
    wrap: "12101210121",
  };
  for (const safety of /** @type {const} */ (["ignore", "clamp", "tile", "wrap"])) {
    const picks = new Picker(recipe, "steps", 0n, { distribution: "index", safety }).pickAll(
      points,
    );
    assert.equal(
      [...picks].map((pick) => (pick ? recipe.pickAsset(pick) : "-")).join(""),
      rows[safety],
    );
  }
});

test("a pick carries properties, descriptors, materials, sockets and a type", () => {
  const [recipe, posts] = [new Recipe(), new Collection("posts", "lamp")];
  posts.addTag("street");
  posts.setProperties('{ "height": 1.5, "lit": false }');
  posts.setDescriptor("instanced", '{ "shadows": true }');
  posts.setVariations({ minOffset: [0, 1, 0], maxOffset: [0, 1, 0] });
  const post = posts.addAsset("post.glb");
  posts.addGap({ weight: 0 });
  posts.setEntryName(post, "plain");
  posts.setEntryProperties(post, '{ "height": 3 }');
  posts.setEntryDescriptor(post, "single", '{ "tint": [1, 0.5] }');
  posts.setEntryBounds(post, { min: [-1, 0, -1], max: [1, 2, 1] });
  posts.addSocket(post, "hook", [0, 2, 0], undefined, undefined, "light");
  posts.setVariantMaterial(post, posts.addVariant(post, 1), 2, "rust.mat");
  fails("invalid", () => posts.setProperties('{ "height": null }'), /height/);
  fails("invalid", () => posts.addEntryTag(9, "tall"), /no entry 9/);
  fails("invalid", () => recipe.addCollections([posts]), /lamp/);
  recipe.registerType("lamp", "Lamp", "mesh");
  recipe.addCollections([posts]);

  const picker = new Picker(recipe, "posts");
  const pick = picker.pick({ id: 1n }) ?? assert.fail();
  assert.equal(pick, recipe.variantPick("posts", post, 0));
  assert.deepEqual(JSON.parse(recipe.pickProperties(pick)), { height: 3, lit: false });
  assert.deepEqual(
    [recipe.pickDescriptor(pick), recipe.pickDescriptor(pick, "single")],
    ['{"shadows":true}', '{"tint":[1.0,0.5]}'],
  );
  assert.deepEqual(
    [recipe.pickMaterials(pick), [...recipe.pickMaterialSlots(pick)]],
    [["rust.mat"], [2]],
  );
  assert.deepEqual(
    [recipe.pickName(pick), recipe.pickType(pick), recipe.pickIsA(pick, "mesh")],
    ["plain", "lamp", true],
  );
  assert.deepEqual(
    [recipe.pickInfo(pick).variant, recipe.pickInfo(pick).bounds.max],
    [0, [1, 2, 1]],
  );

  const { position, rotation, scale } = picker.place(pick, 1n, [5, 0, 5], undefined, undefined, {
    bounds: { min: [0, 0, 0], max: [0, 6, 0] },
  });
  assert.deepEqual(
    [position, scale],
    [
      [5, 1, 5],
      [3, 3, 3],
    ],
  );
  const [hook] = recipe.pickSockets(pick, 1n, position, rotation, scale);
  assert.deepEqual(
    [hook.transform.position, recipe.pickSocketNames(pick), recipe.pickSocketTags(pick)],
    [[5, 7, 5], ["hook"], ["light"]],
  );

  posts.setEntryVariations(post, { minScale: [2, 2, 2], maxScale: [2, 2, 2] });
  recipe.addCollections([posts]);
  assert.deepEqual(new Picker(recipe, "posts").place(pick, 1n, [0, 0, 0]).scale, [2, 2, 2]);
});

test("saved picks are checked against the collection map", () => {
  const before = recipeOf(listing("rocks", "flint.glb", "slate.glb"));
  const [saved, map] = [before.pick("rocks", 1), before.collectionMap()];
  const grown = recipeOf(listing("trees", "oak.glb"), listing("rocks", "flint.glb", "slate.glb"));
  assert.equal(grown.pickAsset(grown.unpack(map, [saved])[0]), "slate.glb");
  assert.notEqual(grown.contentHash(), before.contentHash());
  fails("stale", () => recipeOf(listing("rocks", "slate.glb", "flint.glb")).unpack(map, [saved]));
});

function fence() {
  const modules = new Collection("fence");
  modules.setEntryModule(modules.addAsset("post.glb"), "Post", 0.5);
  const rail = modules.addAsset("rail.glb");
  modules.setEntryModule(rail, "Rail", 2, true);
  modules.setEntryFootprint(rail, [-1, 0, 0], [1, 0, 0], 0.1);
  return modules;
}

test("a rule lays a fence", () => {
  const [recipe, rule] = [recipeOf(fence()), "Post,[Rail,Post]+"];
  assert.deepEqual(
    recipe.fill("fence", rule, 6.5).map((piece) => piece.length),
    [0.5, 2.5, 0.5, 2.5, 0.5],
  );
  assert.equal(
    recipe
      .fillPolyline("fence", rule, [
        [0, 0, 0],
        [3, 0, 0],
        [3, 0, 3],
      ])
      .at(-1)?.segment,
    1,
  );
  assert.deepEqual(
    [recipe.moduleSymbols("fence"), recipe.modules("fence")[1].flexible],
    [["Post", "Rail"], true],
  );
});

/** @type {(recipe: Recipe, level: Level, layer: string) => import("wayworld").Instance[]} */
function placed(recipe, level, layer) {
  const scatter = new Scatter(recipe, level, 1n);
  assert.ok(scatter.place(0, 0, 32, 32) > 0);
  return scatter.instances().filter(({ id }) => scatter.layerOf(id) === layer);
}

test("layers keep to masks, exclusions and distances, and pick by height", () => {
  const ramp = Level.heightmap(
    32,
    Array.from({ length: 1024 }, (_, at) => (at % 32) / 4),
  );
  const recipe = recipeOf(listing("plants", "low", "high"), fence());
  recipe.addLineLayer("lane", "fence", "Post+", [
    [1, 0, 2],
    [30, 0, 2],
  ]);
  recipe.addLayer("plants", "plants", { spacing: 1, minHeight: 1, maxHeight: 7 });
  recipe.addMaterial("plants", "ground");
  recipe.keepFrom("plants", "lane", 2);
  recipe.exclude("plants", [[16, 0, 10]], 3);
  recipe.addMask(
    "plants",
    { width: 1, imageMax: [32, 0, 32], rampNone: 0.49, rampAll: 0.5 },
    [255, 0],
  );
  recipe.setPicking("plants", { distribution: "index" });
  fails("invalid", () => recipe.keepFrom("trees", "lane", 1), /trees/);
  const plants = placed(recipe, ramp, "plants");
  assert.ok(plants.length > 50);
  for (const { pick, transform } of plants) {
    const [x, y, z] = transform.position;
    assert.ok(y >= 1 && y <= 7 && z > 3.9 && z < 17 && Math.hypot(x - 16, z - 10) >= 3);
    assert.equal(recipe.pickAsset(pick), y < 4 ? "low" : "high");
  }
  const points = Scatter.blueNoise(1n, 2, [0, 0, 0], [20, 0, 20]);
  assert.ok(points.length > 30);
  assert.ok(
    points.every((a) => points.every((b) => a === b || Math.hypot(a[0] - b[0], a[2] - b[2]) >= 2)),
  );
});

test("layers on borders and sockets, and the props that a camera sees", () => {
  const level = Level.fromRows(
    Array.from({ length: 32 }, () => "2".repeat(16) + ".".repeat(16)).join("\n"),
  );
  const posts = new Collection("posts");
  const post = posts.addAsset("post.glb");
  posts.addEntryTag(post, "iron");
  posts.setEntryCategory(post, "tall");
  posts.setEntryBounds(post, { min: [-0.1, 0, -0.1], max: [0.1, 1, 0.1] });
  posts.addSocket(post, "hook_1", [0, 1, 0]);
  posts.addAsset("stump.glb");
  posts.setEntryBounds(1, { min: [0, 0, 0], max: [1, 1, 1] });
  const recipe = recipeOf(posts, listing("lamps", "lamp.glb"), fence());
  recipe.addBorderLayer("rim", "fence", "Post+", "cost2");
  recipe.addLayer("posts", "posts", { spacing: 6 });
  recipe.setCategory("posts", "tall");
  recipe.setFit("posts", { bounds: { min: [0, 0, 0], max: [0, 6, 0] } });
  recipe.addSocketLayer("lamps", "lamps", "posts", "hook*");
  assert.ok(
    placed(recipe, level, "rim").some(({ transform }) => Math.abs(transform.position[0] - 16) < 1),
  );

  const [scatter, lamps] = [new Scatter(recipe, level, 1n), placed(recipe, level, "lamps")];
  assert.equal(lamps.length, placed(recipe, level, "posts").length);
  const parent = scatter.parentOf(lamps[0].id) ?? assert.fail();
  assert.deepEqual([lamps[0].transform.position[1], scatter.tags(parent)], [6, ["iron"]]);

  const builder = new Builder(level, { allLoaded: true });
  builder.setScatter(recipe, 1n);
  const world = builder.build();
  assert.deepEqual(world.findProp(parent), scatter.find(parent));
  const camera = world.watchCamera({ eye: [16, 2, 16], target: [32, 2, 16], radiusChunks: 2 });
  run(world, 6);
  const [seen, batches] = [world.visibleProps(camera), new Batches(world)];
  assert.ok(seen.length > 0 && seen.length < world.props().length);
  assert.equal(
    batches.fillVisible(camera).reduce((sum, batch) => sum + batch.count, 0),
    seen.length,
  );
  assert.equal(world.propBounds(parent)?.max[1], 6);
  assert.equal(world.recipe().pickAsset(lamps[0].pick), "lamp.glb");
});
