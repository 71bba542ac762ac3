// Does what hosts/c/reference/src/bench.rs does.

import { Builder, init, Level, Materials, Poses } from "wayworld";

const [SIDE, ROUTES, AGENTS, TICKS, ROUNDS] = [256, 2000, 1000, 200, 5];

/** @type {(number: number) => import("wayworld").Place} */
function numbered(number) {
  const cell = (number * 7919) % ((SIDE * SIDE) / 4);
  return [(cell % (SIDE / 2)) * 2 + 1, 0, Math.floor(cell / (SIDE / 2)) * 2 + 1];
}

await init();
const tiles = Uint16Array.from({ length: SIDE * SIDE }, (_, at) => {
  const [x, z] = [at % 32, Math.floor(at / SIDE) % 32];
  return (x === 0 && z > 8) || (z === 0 && x < 24) ? Materials.wall : Materials.ground;
});
const [builder, poses] = [
  new Builder(Level.tileMap(SIDE, tiles), { allLoaded: true }),
  new Poses(),
];
let [perRoute, perTick, steps, hash] = [Infinity, Infinity, 0, 0n];
for (let round = 0; round < ROUNDS; round++) {
  const world = builder.build();
  let start = performance.now();
  for (let at = 0; at < ROUTES; at++) {
    steps +=
      world.findRoute({ from: numbered(at), goal: numbered(at * 3 + ROUTES) }).places.length / 3;
  }
  perRoute = Math.min(perRoute, ((performance.now() - start) * 1000) / ROUTES);

  for (let at = 0; at < AGENTS; at++)
    world.go(world.spawn({ place: numbered(at) }), numbered(at * 3 + ROUTES));
  start = performance.now();
  for (let tick = 0; tick < TICKS; tick++) {
    world.tick();
    world.poses(0.5, poses);
    world.events();
  }
  perTick = Math.min(perTick, ((performance.now() - start) * 1000) / TICKS);
  hash = world.stateHash();
  world.dispose();
}
console.log(
  `${perRoute.toFixed(2)} ${perTick.toFixed(1)} ${steps} ${hash.toString(16).padStart(16, "0")}`,
);
