// Scenes, steering, groups and the other ways to move.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Builder, Level, Materials, Part, Search } from "wayworld";
import { fails, load, near, only, run, tiles } from "./harness.js";

function yard() {
  const scene = Level.scene();
  scene.addPart(Part.heights(2, [0, 0, 0, 0], 8), [0, 0, 0]);
  scene.addPart(Part.cylinder(1, 4), [4, 1, 4]);
  return scene;
}

test("the game drives an agent round a pillar", () => {
  const world = load(yard());
  let [x, z, swerve] = [1, 4, 0];
  const agent = world.spawnAgent([x, 0, z], { movement: "driven", speed: 3 });
  world.goTo(agent, [7, 0, 4]);
  for (let tick = 0; tick < 100; tick++) {
    world.tick();
    const velocity = world.velocity(agent);
    assert.deepEqual([...world.poses(1).velocities], velocity);
    [x, z] = [x + velocity[0] / 20, z + velocity[2] / 20];
    world.setPosition(agent, [x, 0, z]);
    swerve = Math.max(swerve, Math.abs(z - 4));
  }
  near(x, 7, 0.1);
  assert.ok(swerve > 1.2);
});

test("a group forms a line, and a player keeps a velocity", () => {
  const world = load(yard());
  const pair = [world.spawnAgent([1, 0, 1]), world.spawnAgent([2, 0, 1])];
  world.orderGroup(pair, [4, 0, 7], { formation: "line", spacing: 3, hasHeading: true });
  run(world, 200);
  near(Math.abs(world.pose(pair[0], 1).position[0] - world.pose(pair[1], 1).position[0]), 3, 0.3);
  world.setVelocity(pair[0], [0, 0, -0.5]);
  run(world, 10);
  near(world.agent(pair[0]).velocity[2], -0.5, 0.01);
});

test("a body jumps water, or swims it", () => {
  for (const [ways, kinds] of /** @type {const} */ ([
    [{ jump: 2 }, ["jumped", "arrived"]],
    [{ swim: true }, ["swam", "cameAshore", "arrived"]],
  ])) {
    const level = Level.fromRows("..~~..");
    const builder = new Builder(level, { allLoaded: true });
    builder.addBody("scout", ways);
    const world = builder.build();
    const links = world.inspectBakedLinks({ min: [0, 0, 0], max: [5, 0, 0] });
    assert.equal(links.at(0)?.kind, "jump" in ways ? "jump" : undefined);
    world.go(world.spawn({ place: [0, 0, 0] }), [5, 0, 0]);
    const events = run(world, 100).filter((event) => event.agent !== 0n);
    assert.deepEqual(
      events.map((event) => event.kind),
      kinds,
    );
  }
});

test("a walker that needs a way back takes no drop", () => {
  const world = tiles("....").build();
  const ledge = /** @type {const} */ ({ min: [0, 0, 0], max: [1, 1, 0] });
  world.edit({ kind: "fill", voxels: ledge, material: Materials.ground });
  world.tick();
  const search = new Search(world);
  assert.equal(search.findBetween([0.5, 2, 0.5], [3.5, 0, 0.5]).outcome, "found");
  search.setWayBack(true);
  assert.equal(search.findBetween([0.5, 2, 0.5], [3.5, 0, 0.5]).outcome, "unreachable");

  const miner = world.spawnAgent([0.5, 2, 0.5], { wayBack: true });
  world.setWalker(miner, { keys: 1n });
  world.go(miner, [3, 0, 0]);
  run(world, 5);
  assert.equal(world.agent(miner).stuck.reason, "unreachable");
  world.setWayBack(miner, false);
  assert.ok(run(world, 40).some((event) => event.kind === "arrived"));
  world.edit({ kind: "revert", voxels: ledge });
  assert.equal(world.levelVoxel([0, 1, 0]), Materials.air);
});

test("a pace sets the time of a route", () => {
  const builder = tiles("4444");
  builder.setPace([], true);
  const world = builder.build();
  const kind = world.terrainKind([0, 0, 0]) ?? assert.fail();
  assert.equal(world.palette().kindNamed("cost4"), kind);
  const search = new Search(world);
  const times = [0, world.addPacedProfile({}, [], [{ kind, multiplier: 2 }])].map((profile) => {
    search.findBetween([0.5, 0, 0.5], [3.5, 0, 0.5], { profile });
    return search.travelTime(1);
  });
  assert.deepEqual(times, [12, 1.5]);
});

test("a level declares doors and links, and a scene takes them over", () => {
  const level = Level.fromRows(".....#..");
  level.addDoor(
    "gate",
    [
      [2, 0, 0],
      [3, 2, 1],
    ],
    "brass",
  );
  level.addLink("hoist", [4.5, 0.4, 0.5], [6.5, 0, 0.5], "lift", 3);
  fails("invalid", () => level.addLink("void", [4.5, 0, 0.5], [40, 0, 0], "jump", 1), /no floor/);
  fails("invalid", () => level.addDoor("half", [[0, 0, 0]]), /two corners/);
  const world = load(level);
  const [[gate], [hoist]] = [world.declaredDoors(), world.declaredLinks()];
  assert.deepEqual(
    [world.declaredDoorNames(), world.declaredLinkNames(), level.keys()],
    [["gate"], ["hoist"], ["brass"]],
  );
  assert.deepEqual([world.doors(), world.links()], [[gate], [hoist]]);
  assert.equal(world.reach({ from: [1, 0, 0], goal: [3, 0, 0] }).door, gate);
  assert.equal(world.reach({ from: [3, 0, 0], goal: [7, 0, 0] }).kind, "reachable");
  const route = world.findRoute({ from: [0, 0, 0], goal: [7, 0, 0], walker: { keys: 1n } });
  assert.deepEqual([route.cost, route.usages.map((usage) => usage.used)], [8, ["door", "link"]]);

  const scene = Level.scene();
  scene.addLevel(level, [0, 0, 0]);
  scene.addPart(Part.box([2, 1, 2]), [20, 3.53, 0]);
  scene.addLink("ladder", [7.5, 0, 0.5], [20, 4, 0], "ladder", 5);
  const built = load(scene);
  assert.equal(built.findPath([3.5, 0, 0.5], [20, 4, 0]).usages.length, 2);
  assert.deepEqual([built.declaredDoorNames(), built.danglingLinks()], [["gate"], []]);
});

test("a world lists what was put into it, and who stands where", () => {
  const world = tiles("......").build();
  const made = [
    world.blockAt([5.5, 0, 0.5]),
    world.paintBox([0, 0, 0], [2, 1, 1], 3),
    world.addObstacle({ position: [9, 0, 9] }),
    world.addPart(Part.sphere(1), [20, 0, 0]),
  ];
  assert.deepEqual(
    [...world.blocks(), ...world.paints(), ...world.obstacles(), ...world.parts()],
    made,
  );
  const entity = /** @type {const} */ ({ kind: "entity", id: 7n });
  world.setOccupantAt(entity, [1.2, 0, 0.4]);
  world.tick();
  assert.equal(world.findRoute({ from: [0, 0, 0], goal: [1, 0, 0] }).cost, 3);
  assert.deepEqual(
    [world.occupantsAt([1.7, 0, 0.6]), world.occupantsOn([1, 0, 0])],
    [[entity], [entity]],
  );
  assert.deepEqual([world.occupantCount([1, 0, 0]), world.placeOf(entity)], [1, [1, 0, 0]]);
  const [node] = world.inspectNodes(only([4, 0, 0]));
  assert.deepEqual([node.exits, node.openExits], [0b10001, 0b10000]);
  assert.deepEqual(
    [world.neighbor([0, 0, 0], 0), world.neighbor([0, 0, 0], 2)],
    [[1, 0, 0], undefined],
  );
  assert.deepEqual(world.stance([2, 0, 0]), [2.5, 0, 0.5]);
  assert.deepEqual(world.placesOf(only([2, 0, 0])).min[0], 2);
  assert.equal(tiles("..#.").build().nodes([0, 0, 0]).length, 3 * 3);
});
