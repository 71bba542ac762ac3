// Queries, orders, characters and the bridge.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Actions, Builder, Feed, Level, Reader, Search, Sender } from "wayworld";
import { fails, only, run, tiles } from "./harness.js";

const RING = [".......", ".#####.", "......."];
/** @type {{ from: import("wayworld").Place, goal: import("wayworld").Place }} */
const across = { from: [0, 0, 0], goal: [6, 0, 0] };

test("doors, blocks, links and paint change routes, until they are taken away", () => {
  const world = tiles(...RING).build();
  /** @param {import("wayworld").Walker} [walker] */
  const route = (walker) => (world.tick(), world.findRoute({ ...across, walker, exact: true }));
  const door = world.addDoor([only([3, 0, 0])], { state: "locked", keys: 2n, forceCost: 3 });
  assert.deepEqual(
    [route({ keys: 2n }).cost, route().cost, route({ forcing: true }).cost],
    [6, 10, 9],
  );
  assert.deepEqual(route({ forcing: true }).usages, [
    { door, link: 0n, step: 3, isForced: true, isDrop: false, used: "forcedDoor" },
  ]);
  assert.deepEqual(
    [world.doorState(door), world.lineOfSight(across.from, across.goal)],
    ["locked", false],
  );
  assert.deepEqual(world.castRay(across.from, 6, 0).place, [2, 0, 0]);
  const { fault, step } = world.checkRoute(route({ keys: 2n }).places);
  assert.deepEqual([fault, step, world.checkRoute(route().places).cost], ["door", 3, 10]);

  const block = world.block({ kind: "edge", place: [3, 0, 2], direction: 0 });
  assert.deepEqual([route().outcome, world.reach(across).door], ["unreachable", door]);
  const link = world.addLink({ from: [1, 0, 0], to: [5, 0, 0] });
  assert.deepEqual([route().cost, route().usages[0].link], [1 + 2 * 4 + 1, link]);
  world.removeLink(link);
  world.unblock(block);
  const paint = world.paint(only([3, 0, 2]), 5);
  assert.equal(route().cost, 14);
  world.removePaint(paint);
  assert.equal(route().cost, 10);
  world.removeDoor(door);
  world.addDoor([only([3, 0, 0])], { oneWay: 4 });
  assert.deepEqual(
    [route().cost, world.findRoute({ from: across.goal, goal: across.from }).cost],
    [10, 6],
  );
});

test("rays, blocks, goals and a client's orders take points", () => {
  const [world, client] = [
    tiles(...RING).build(),
    new Builder(Level.fromRows(RING.join("\n")), { allLoaded: true, role: "client" }).build(),
  ];
  const ray = world.castRayBetween([0.25, 0, 0.25], [6.75, 0, 0.5]);
  assert.deepEqual([ray.kind, ray.point], ["clear", [6.75, 0, 0.5]]);
  const agent = world.spawnAt([0.5, 0, 0.5]);
  world.blockBox([3, 0, 0], [4, 2, 3]);
  world.tick();
  assert.equal(new Search(world).reachPoints([0.5, 0, 0.5], [[6.5, 0, 0.5]]).kind, "unreachable");
  client.applyDelta(new Feed(world, agent).nextAround([0.5, 0, 0.5], 9));
  client.tick();
  assert.equal(client.predictToPoints([[6.5, 0, 0.5]]).outcome, "unreachable");
  assert.equal(client.predictToPoints([[6.5, 0, 0.5]], "within", 5).outcome, "found");
});

test("obstacles of every shape come, move and go", () => {
  const world = tiles(...RING).build();
  const cost = () => (world.tick(), world.findRoute(across).cost);
  const fin = [0, -1, -0.4, 0, -1, 0.4, 0, 1, 0];
  /** @type {import("wayworld").Vector} */
  const position = [3.5, 1, 0.5];
  for (const add of [
    () => world.addObstacle({ position, boxSize: [0.8, 2, 0.8] }),
    () => world.addObstacle({ position, shape: "cylinder", radius: 0.4 }),
    () => world.addObstacle({ position, shape: "convex" }, fin),
    () => world.addObstacle({ position, shape: "mesh" }, fin, [0, 1, 2]),
  ]) {
    const obstacle = add();
    assert.equal(cost(), 10);
    world.moveObstacle(obstacle, [3.5, 1, 2.5]);
    assert.deepEqual([cost(), world.obstacleTransform(obstacle).position], [6, [3.5, 1, 2.5]]);
    world.moveObstacle(obstacle, position, [0, 1, 0, 0]);
    assert.equal(cost(), 10);
    world.removeObstacle(obstacle);
    assert.equal(cost(), 6);
  }
});

test("a search pauses, floods and watches its route", () => {
  const world = tiles(...RING).build();
  const search = new Search(world);
  assert.deepEqual(world.findRoute({ ...across, waypoints: true }).waypoints, [
    [0.5, 0, 0.5],
    [6.5, 0, 0.5],
  ]);
  const { outcome, corners, length } = world.findPath([0.25, 0, 0.5], [6.25, 0, 0.5]);
  assert.deepEqual([outcome, corners.length, corners[1], length], ["found", 2, [6.25, 0, 0.5], 6]);
  assert.equal(world.findRoute({ ...across, goal: { adjacent: [3, 0, 1] } }).cost, 3);
  assert.equal(search.withinCost([0, 0, 0], 1).length, 3);
  assert.deepEqual(search.randomPlace([0, 0, 0], 0, 5n), [0, 0, 0]);
  search.flowField([6, 0, 0], Infinity);
  assert.deepEqual(search.flow([2, 0, 0]), { place: [3, 0, 0], cost: 4 });
  search.start({ from: [3, 0, 0], goal: [4, 0, 2], exact: true });
  assert.deepEqual(
    [search.advance(1).outcome, search.advance(99).outcome],
    ["outOfBudget", "found"],
  );
  assert.deepEqual([search.isAffected(), search.isFlowCurrent()], [false, true]);
  world.block({ place: [6, 0, 1] });
  assert.deepEqual([search.isAffected(), search.isFlowCurrent()], [true, false]);
  const unloaded = new Builder(Level.fromRows("...."), { playerRadius: 100 })
    .build()
    .findRoute({ ...across, goal: [3, 0, 0] });
  assert.deepEqual([unloaded.outcome, unloaded.missing], ["notLoaded", [[0, 0, 0]]]);
});

test("an agent comes to rest on a point", () => {
  const world = tiles(".......").build();
  const agent = world.spawnAt([0.25, 0, 0.75]);
  world.goTo(agent, [5.75, 0, 0.25]);
  run(world, 40);
  assert.deepEqual(world.pose(agent, 1).position, [5.75, 0, 0.25]);
});

test("agents take orders, and report", () => {
  const world = tiles(".......").build();
  const door = world.addDoor([only([3, 0, 0])], { state: "closed" });
  const agent = world.spawn({ place: [0, 0, 0] });
  world.go(agent, [6, 0, 0]);
  const stuck = run(world, 3).find(({ kind }) => kind === "stuck");
  assert.deepEqual(
    [stuck?.agent, stuck?.stuck.door, world.agent(agent).stuck.reason],
    [agent, door, "door"],
  );
  world.setDoor(door, "open");
  world.setSpeed(agent, 10);
  const first = run(world, 3);
  assert.deepEqual([...world.path(agent).slice(-3)], [6, 0, 0]);
  assert.deepEqual(
    [...first, ...run(world, 30)].map(({ kind }) => kind),
    ["doorChanged", "resumed", "enteredDoor", "arrived"],
  );
  assert.equal(world.pose(agent, 1).heading, Math.fround(Math.PI / 2));

  world.setOccupant({ kind: "entity", id: 7n }, [0, 0, 0]);
  world.follow(agent, { kind: "entity", id: 7n }, 1);
  run(world, 30);
  assert.deepEqual(world.agent(agent).place, [1, 0, 0]);
  world.hold(agent);
  world.teleport(agent, [5, 0, 0]);
  world.clearEntities();
  world.tick();
  assert.equal(world.agent(agent).status, "holding");
  assert.deepEqual(world.occupantsWithin([0, 0, 0], 9), [
    { occupant: { kind: "agent", id: agent }, place: [5, 0, 0] },
  ]);
  world.despawn(agent);
  fails("stale", () => world.agent(agent));
});

test("commands reach characters, and slots reach readers near and far", () => {
  const builder = tiles("....");
  builder.addSlot(1300, "game.quest.title", "text");
  const world = builder.build();
  const [reader, replica, sender] = [new Reader(world), Reader.replica(), new Sender(world)];
  const body = world.spawn({ place: [0, 0, 0] });
  const hero = world.spawnCharacter({ attack: { damage: 30, cooldownTicks: 9 } }, body);
  const troll = world.spawnCharacter();
  world.setControlled(hero);
  world.setSwitch(troll, "boss", true);
  world.addVital(troll, "health", -5);
  world.setSlot(1300, "héllo 世界");
  fails("limit", () => world.setSlot(1300, "é".repeat(16)));
  sender.send({ action: Actions.manualAttack, payload: troll });
  sender.send({ action: Actions.manualAttack });
  sender.send({ action: Actions.moveTo, payload: [3.5, 0, 0.5] });
  sender.send({ action: 7, subject: troll, payload: -(2n ** 62n) - 1n });
  const [hit, refused, moved, own] = run(world, 20).filter(({ kind }) => kind !== "regionLoaded");
  assert.deepEqual([hit.kind, hit.character, hit.by, hit.amount], ["attacked", troll, hero, 30]);
  assert.deepEqual(
    [refused.refusal, moved.kind, world.agent(body).place],
    ["cooldown", "moveOrdered", [3, 0, 0]],
  );
  assert.deepEqual(
    [own.kind, own.action, own.character, own.payload],
    ["unknownCommand", 7, troll, -(2n ** 62n) - 1n],
  );
  const info = world.character(hero);
  assert.deepEqual(
    [info.agent, info.target, info.severity, world.character(troll).health],
    [body, troll, "high", 65],
  );

  assert(reader.update() && replica.apply(reader.writeDelta(replica.version())));
  for (const each of [reader, replica]) {
    assert.equal(each.value(each.slot("character.control.enemy_health_current")), 65n);
    assert.deepEqual(
      [each.tick(), each.changes().at(-1)],
      [20n, { slot: 1300, value: "héllo 世界" }],
    );
    assert.deepEqual(
      [each.slots().at(-1), each.slotPath(1300)],
      [{ id: 1300, holds: "text" }, "game.quest.title"],
    );
  }
  const restored = builder.restore(world.save("wayworld-ids 9\nノート"));
  assert.deepEqual([restored.character(hero), restored.note()], [info, "wayworld-ids 9\nノート"]);
});

test("a client sees the server's agents", () => {
  const server = tiles("....").build();
  const client = new Builder(Level.fromRows("...."), { allLoaded: true, role: "client" }).build();
  const [hero, other] = [0, 3].map((x) => server.spawn({ place: [x, 0, 0] }));
  const feed = new Feed(server, hero);
  server.tick();
  client.applyDelta(feed.next([0, 0, 0], 9));
  client.tick();
  const { count, indices, positions } = client.remotePoses(1);
  assert.deepEqual([count, indices[0], positions[0]], [1, server.agent(other).index, 3.5]);
  assert.deepEqual(client.agent(client.ownAgent() ?? assert.fail()).place, [0, 0, 0]);
  assert.deepEqual(client.predict([9, 0, 0]), {
    proposal: new Uint8Array(),
    outcome: "goalBlocked",
  });
});

test("a save opens on a patched level, which says what had to change", () => {
  /** @type {(row: string, id: string) => Builder} */
  const named = (row, id) => {
    const builder = tiles(row);
    builder.setLevelId(id);
    return builder;
  };
  const world = named("....#..", "cellar").build();
  const hero = world.spawn({ place: [3, 0, 0] });
  const patched = named(".####..", "cellar").restore(world.save());
  assert.deepEqual(
    patched.adjustments().map(({ subject, agent }) => [subject, agent]),
    [["agent", hero]],
  );
  assert.match(patched.adjustmentMessage(0), /was moved/);
  fails("invalid", () => named("....#..", "attic").restore(world.save()), /cellar/);
});

test("a change of a door is an event", () => {
  const world = tiles("....").build();
  const door = world.addDoor([only([1, 0, 0])]);
  world.setDoor(door, "locked");
  const event = run(world, 1).find(({ kind }) => kind === "doorChanged");
  assert.deepEqual([event?.door, event?.doorState], [door, "locked"]);
});
