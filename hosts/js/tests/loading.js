// A thread has one module, so each of these runs in a worker of its own.

import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { Worker } from "node:worker_threads";
import { walkCrowd } from "./crowd.js";
import "./harness.js";

const CROWD = import.meta.resolve("./crowd.js");

/**
 * Gives what a function gives in a worker, or the message of its error.
 * @param {(api: typeof import("wayworld/navigation"), crowd: string) => Promise<unknown>} work
 */
async function withNavigation(work) {
  const code = `import(${JSON.stringify(import.meta.resolve("wayworld/navigation"))})
    .then((api) => (${work.toString()})(api, ${JSON.stringify(CROWD)}))
    .catch((error) => error.message)
    .then((result) => require("node:worker_threads").parentPort.postMessage(result));`;
  /** @type {unknown[]} */
  const posted = await once(new Worker(code, { eval: true }), "message");
  return posted[0];
}

test("the navigation module walks a crowd just as the whole does", async () => {
  const walked = await withNavigation(async ({ init }, crowd) => {
    await init();
    /** @type {unknown} */
    const imported = await import(crowd);
    return /** @type {{ walkCrowd: typeof walkCrowd }} */ (imported).walkCrowd();
  });
  const expected = walkCrowd();
  assert.deepEqual(walked, expected);
  assert(expected.arrivals > 12, `${expected.arrivals} arrivals`);
});

test("a call that it lacks says so, and spoils nothing", async () => {
  const result = await withNavigation(async ({ init, Builder, Level }) => {
    await init();
    const world = new Builder(Level.fromRows("..."), { allLoaded: true }).build();
    try {
      return world.save();
    } catch (error) {
      return [String(error), world.findRoute({ from: [0, 0, 0], goal: [2, 0, 0] }).cost];
    }
  });
  const message = `"wayworld/navigation" has no ww_world_save; take init from "wayworld"`;
  assert.deepEqual(result, [`WayworldError: ${message}`, 2]);
});

test("a second module is refused", async () => {
  const { init } = await import("wayworld/navigation");
  await assert.rejects(init(), /the init\(\) of "wayworld" has been called/);
});

test("a page in the module's place is named, and init can be called again", async () => {
  const result = await withNavigation(async ({ init, memoryUse }) => {
    const message = await init("data:text/html,<p>").catch(String);
    await init();
    return [message, memoryUse().objects];
  });
  const message = "data:text/html,<p> is not a WebAssembly module; give init() the module's URL";
  assert.deepEqual(result, [`Error: ${message}`, 0]);
});
