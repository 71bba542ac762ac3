// The questions of game AI, with the levels and answers of the manual's Rust examples.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Builder, Danger, Level, Search, Trial, Trip } from "wayworld";
import { fails, run, tiles } from "./harness.js";

/** @type {(...rows: string[]) => [import("wayworld").World, Search]} */
function open(...rows) {
  const world = tiles(...rows).build();
  return [world, new Search(world)];
}

test("the surface and sight", () => {
  const [world, search] = open("######", "......", "......");
  assert.deepEqual(search.moveAlongSurface([1.5, 0, 1.2], [2, 0, 0.7]).map(Math.round), [2, 0, 1]);
  assert.deepEqual(search.nearestWall([2, 0, 1.25], 5), { distance: 0.25, direction: [0, 0, -1] });
  assert.deepEqual([world.floorHeight([2, 9, 2]), world.floorHeight([50, 0, 2])], [0, undefined]);
  world.addObstacle({ position: [3, 0.6, 1.5], boxSize: [1, 1.2, 1] });
  assert.ok(search.canSee([0.5, 0, 1.5], [5.5, 0, 1.5]));
  assert.ok(!search.isLineClear([0.5, 1.8, 1.5], [5.5, 0.2, 1.5]));
});

test("goals around something, as points and as places", () => {
  const [world, search] = open("......##..", "......##..", "..........");
  for (const [kind, points, range, goal, end] of /** @type {const} */ ([
    [
      "beside",
      [
        [6, 0, 0],
        [8, 3, 2],
      ],
      0,
      {
        beside: [
          [6, 0, 0],
          [7, 2, 1],
        ],
      },
      [5, 0, 0],
    ],
    ["withinReach", [[6.5, 2.5, 0.5]], 2, { withinReach: [6, 2, 0], range: 2 }, [4, 0, 0]],
    ["column", [[3.5, 99, 1.5]], 0, { column: [3, 99, 1] }, [3, 0, 1]],
    ["inSight", [[9.5, 0, 2.5]], 3.5, { inSight: [9, 0, 2], range: 3.5 }, [6, 0, 2]],
  ])) {
    search.findPathToPoints([0.5, 0, 0.5], points, kind, range);
    assert.deepEqual(search.corners().at(-1)?.map(Math.floor), end);
    assert.deepEqual([...world.findRoute({ from: [0, 0, 0], goal }).places.slice(-3)], end);
  }
});

test("trying a building", () => {
  const [[, search], tower] = [open("..#...", "......"), new Trial()];
  const toBase = [4.5, 0.5].map(
    (x) => /** @type {const} */ ({ from: [x, 0, 0.5], to: [5.5, 0, 0.5] }),
  );
  tower.add({ position: [2.5, 1, 1.5], boxSize: [1, 2, 1] });
  assert.deepEqual([search.cutOffBy(tower, toBase), [...search.cutOff()]], [1, [1]]);
  tower.clear();
  assert.equal(search.cutOffBy(tower, toBase), 0);
});

test("fleeing, hiding and choosing, under a budget", () => {
  const [, search] = open(".........", "...##.##.");
  const [deer, wolves] = /** @type {const} */ ([[2.5, 0, 0.5], [[0.5, 0, 0.5]]]);
  assert.deepEqual([search.flee(deer, wolves, 5), search.route().cost], [[7.5, 0, 0.5], 5]);
  assert.deepEqual(search.hide(deer, wolves, 5), [5.5, 0, 1.5]);
  const best = search.findBest([
    { from: deer, to: [3.5, 0, 0.5] },
    { from: deer, to: [8.5, 0, 1.5], score: -10 },
  ]);
  assert.equal(best, 1);
  search.setQuestionBudget(1n);
  fails("limit", () => search.flee(deer, wolves, 5));
  assert.equal(search.info().questionBudget, 0n);
});

test("each kind of danger turns a route", () => {
  const [[, search], fire] = [open(".....", ".###.", "....."), new Danger()];
  const cost = () => search.findRouteAvoiding([0.5, 0, 0.5], [[4.5, 0, 0.5]], fire).cost;
  for (const add of [
    () => fire.addSphere([2.5, 0, 0.5], 1, 10),
    () => fire.addBox([2, -1, 0], [3, 1, 1], 10),
    () => fire.addMap([1, 0, 0], 1, 2, [0, 10]),
  ]) {
    fire.clear();
    assert.equal(cost(), 4);
    add();
    assert.equal(cost(), 8);
  }
});

test("a batch of routes, and a search that is given up", () => {
  const [world, search] = open("....#.");
  world.preparePaths(0);
  search.findRoutes([1.5, 3.5, 5.5].map((x) => ({ from: [0.5, 0, 0.5], to: [x, 0, 0.5] })));
  assert.deepEqual(
    search.batch().map((route) => route.outcome),
    ["found", "found", "unreachable"],
  );
  search.select(1);
  assert.deepEqual(search.waypoints().at(-1), [3.5, 0, 0.5]);
  fails("invalid", () => search.select(3));
  search.start({ from: [0, 0, 0], goal: [3, 0, 0] });
  search.cancel();
  fails("invalid", () => search.advance(100));
});

test("a trip crosses land that is not loaded", () => {
  const streamed = { loadBudget: 0, playerRadius: 100 };
  const world = new Builder(Level.fromRows(".".repeat(1100)), streamed).build();
  const [search, trip] = [
    new Search(world),
    new Trip([0.5, 0, 0.5], [[1050.5, 77, 0.5]], "column"),
  ];
  fails("notLoaded", () => search.nearestWall([0.5, 0, 0.5], 2));
  assert.deepEqual(search.questionMissing(), [[0, 0, 0]]);
  /** @type {<T extends { outcome: string }>(ask: () => T) => T} */
  const patiently = (ask) => {
    for (let tick = 0; tick < 100; tick++) {
      const answer = ask();
      if (answer.outcome !== "notLoaded") return answer;
      for (const key of trip.wanted()) world.requestLoad(key);
      world.tick();
    }
    return assert.fail("the land never came");
  };
  const estimate = patiently(() => search.estimate(trip, 5));
  assert.deepEqual([Math.round(estimate.seconds), estimate.end], [210, [1050.5, 0, 0.5]]);
  assert.equal(patiently(() => search.planTrip(trip)).outcome, "found");
  assert.deepEqual(trip.regionsAhead(world).at(-1), [2, 0, 0]);
  trip.resumeFrom([10.5, 0, 0.5]);
  let walked = 0;
  for (let leg, legs = 0; !leg?.isFinished; walked += search.route().cost) {
    assert.ok(legs++ < 50);
    leg = patiently(() => search.nextLeg(trip));
  }
  assert.equal(walked, 1040);
});

test("a pin defers an unload, and the event says so", () => {
  const world = new Builder(Level.fromRows("....")).build();
  const search = new Search(world);
  world.load([[0, 0, 0]]);
  search.pin(world.loadedRegions());
  world.requestUnload([0, 0, 0]);
  const deferred = run(world, 2).find((event) => event.kind === "regionUnloadDeferred");
  assert.equal(deferred?.deferral, "pinned");
  assert.equal(search.findBetween([0.5, 0, 0.5], [3.5, 0, 0.5]).cost, 3);
  search.unpin();
  assert.ok(run(world, 2).some((event) => event.kind === "regionUnloaded"));
});
