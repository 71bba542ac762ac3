import { Builder, init, Level } from "wayworld";

async function load() {
  await init();
  const level = await Level.fetch("/pack");
  const world = await level.whenLoaded(() => new Builder(level, { allLoaded: true }).build());
  return `The worker has ${world.topFloor(64, 64) ? "ground" : "nothing"}`;
}

load().then(
  (text) => postMessage(text),
  (/** @type {unknown} */ error) => postMessage(String(error)),
);
