// The project in tests/app, with the package in its node_modules and no settings for Vite.

import assert from "node:assert/strict";
import { cpSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { openPage } from "./chromium.js";
import { pack } from "./harness.js";

const here = dirname(import.meta.dirname);

/** @param {import("node:test").TestContext} context */
function makeProject(context) {
  const root = mkdtempSync(join(tmpdir(), "wayworld-"));
  context.after(() => rmSync(root, { recursive: true, maxRetries: 3 }));
  // Vite treats a linked package as source, so this one is copied.
  for (const [from, to] of [
    [join(here, "tests/app"), "."],
    [join(here, "dist"), "node_modules/wayworld/dist"],
    [join(here, "package.json"), "node_modules/wayworld/package.json"],
    [pack, "public/pack"],
  ])
    cpSync(from, join(root, to), { recursive: true });
  symlinkSync(join(here, "node_modules/three"), join(root, "node_modules/three"));
  return root;
}

/** @type {(page: import("playwright-core").Page, urls: { local: string[] } | null) => Promise<void>} */
async function visit(page, urls) {
  await page.goto(urls?.local[0] ?? assert.fail("the server has no address"));
  await page.getByText(/(\. .+\.|Error)/).waitFor();
  const said = (await page.innerText("body")).trim().split(/(?<=\.) /);
  assert.deepEqual(said.sort(), ["A path of 5.0.", "The worker has ground."]);
}

for (const name of ["vite6", "vite7", "vite8"]) {
  test(`a page and a worker load in the dev server and the build of ${name}`, async (context) => {
    /** @type {unknown} */
    const imported = await import(name);
    const vite = /** @type {typeof import("vite7")} */ (imported);
    const [root, { page, fetched }] = [makeProject(context), await openPage(context)];
    const local = { host: "127.0.0.1", port: 0 };
    const settings = { root, logLevel: /** @type {const} */ ("error") };

    const dev = await vite.createServer({ ...settings, server: local });
    try {
      await visit(page, (await dev.listen()).resolvedUrls);
    } finally {
      await dev.close();
    }
    assert(fetched.some((url) => url.includes("/.vite/deps/wayworld_navigation.js")));

    await vite.build(settings);
    const modules = readdirSync(join(root, "dist/assets")).filter((file) => file.endsWith(".wasm"));
    assert.equal(modules.length, 2);
    const preview = await vite.preview({ ...settings, preview: local });
    try {
      await visit(page, preview.resolvedUrls);
    } finally {
      await preview.close();
    }
  });
}
