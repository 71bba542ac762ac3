// Recordings, attachments, and the rest of the bridge.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Builder, Level, Reader, Sender, Subscription, World } from "wayworld";
import { fails, run, tiles } from "./harness.js";

test("a recording plays again, and can only be watched", () => {
  const builder = tiles("........");
  builder.setRecording("the corridor");
  const world = builder.build();
  world.go(world.spawn({ place: [0, 0, 0] }), [7, 0, 0]);
  run(world, 60);

  const replay = tiles("........").replay(world.recording());
  fails("invalid", () => replay.tick(), /plays a recording/);
  let info;
  while ((info = replay.replayTick()).outcome === "same");
  assert.deepEqual(
    [info.outcome, info.ticks, replay.stateHash()],
    ["ended", 60n, world.stateHash()],
  );
  assert.deepEqual(
    [replay.poses(1).positions[0], replay.note(), replay.otherRelease()],
    [7.5, "the corridor", ""],
  );
  fails("invalid", () => tiles("....#...").replay(world.recording()), /another version/);
  fails("invalid", () => builder.setRecording("run", "run.wrec"), /no file/);
});

test("a save holds attachments", () => {
  const world = tiles("..").build();
  world.attach("plugin", "old");
  world.attach("plugin", "new");
  assert.deepEqual(
    ["plugin", "other"].map((name) => World.readAttachment(world.save(), name)),
    ["new", ""],
  );
});

test("commands come back with their ticks and sequences", () => {
  const world = tiles("..").build();
  const sender = new Sender(world);
  run(world, 4);
  for (const action of [7, 8]) sender.send({ action });
  const stamps = run(world, 1).map(({ action, tick, sequence }) => [action, tick, sequence]);
  assert.deepEqual(stamps, [
    [7, 5n, 0n],
    [8, 5n, 1n],
  ]);
});

test("a subscription follows a party member", () => {
  const builder = new Builder(Level.fromRows(".."), { ownCombat: true });
  builder.addCharacterSlots("party.second", 1024);
  const world = builder.build();
  const troll = world.spawnCharacter({ boss: true });
  const friend = world.spawnCharacter({ automation: true, target: troll });
  world.setCharacterSettings({ bossSeverity: "low" });
  world.showCharacter("party.second", friend);
  const reader = new Reader(world);
  const health = reader.slot("party.second.player_health_current");
  const widget = new Subscription(reader, "party.second.player_health_current world.props");
  const poll = () => (run(world, 1), reader.update(), widget.poll());
  assert.deepEqual([poll().length, poll()], [2, []]);
  world.addVital(friend, "health", -30);
  assert.deepEqual([poll(), reader.hasChanged(health)], [[{ slot: health, value: 70n }], true]);
  assert.deepEqual([world.character(friend).severity, world.character(troll).health], ["low", 100]);
  assert.deepEqual(world.characters(), [troll, friend]);

  const older = new Reader(tiles("..").build());
  reader.checkExtends(older.schema());
  fails("invalid", () => older.checkExtends(reader.schema()), /party/);
});

test("a player loads land within its radius", () => {
  const settings = { playerRadius: 10, keepMargin: 0, unloadDelayTicks: 0, loadBudget: 0 };
  const world = new Builder(Level.fromRows(".".repeat(1100)), settings).build();
  const player = world.watchPlayer([5, 0, 0]);
  run(world, 5);
  assert.deepEqual(world.loadedRegions(), [[0, 0, 0]]);
  world.setPlayer(player, [1090, 0, 0]);
  run(world, 5);
  assert.deepEqual(world.loadedRegions(), [[2, 0, 0]]);
  assert.ok(world.heapBytes() >= world.info().regionBytes);
});
