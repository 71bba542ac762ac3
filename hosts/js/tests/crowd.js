// A crowd that steers over rough ground, through a door and round obstacles. Run as a program, it
// prints what came of that, which every build must agree on.

import { Builder, init, Level, Materials } from "wayworld";

const [SIDE, AGENTS, TICKS] = [24, 24, 200];

/** @type {(number: number, x: number) => import("wayworld").Vector} */
const spot = (number, x) => [x + (number % 3), 0.3, 4 + Math.floor(number / 3) * 1.5];

function roughGround() {
  const [positions, indices] = /** @type {number[][]} */ ([[], []]);
  for (let at = 0; at < SIDE * SIDE; at++) {
    const [x, z] = [at % SIDE, Math.floor(at / SIDE)];
    positions.push(x, ((at * 7919) % 11) / 40, z);
    if (x > 0 && z > 0) indices.push(at, at - SIDE, at - 1, at - 1, at - SIDE, at - SIDE - 1);
  }
  const level = Level.mesh();
  level.addTriangles(positions, indices, Materials.ground);
  return level;
}

export function walkCrowd() {
  const world = new Builder(roughGround(), { allLoaded: true }).build();
  for (let at = 0; at < 6; at++)
    world.addObstacle({ position: [8 + (at % 2) * 7, 1, 3 + at * 3], boxSize: [1.5, 2, 1.5] });
  world.addDoor([world.volumeOf([12, -1, 0], [12.2, 1, 8])], { state: "closed" });
  const { corners } = world.findPath(spot(0, 2), spot(0, 19));
  for (let at = 0; at < AGENTS; at++) {
    const [from, to] = at % 2 ? [2, 19] : [19, 2];
    world.goTo(world.spawnAt(spot(at, from), undefined, 3), spot(at, to));
  }
  for (let tick = 0; tick < TICKS; tick++) world.tick();
  const [arrivals, hash] = [Number(world.info().arrivals), world.stateHash()];
  return { corners: corners.length, surface: world.surface().length, arrivals, hash };
}

if (process.argv[1] === import.meta.filename) {
  await init();
  console.log(walkCrowd());
}
