// The example of the three.js helper. WAYWORLD_COURTYARD names a picture to keep.

import assert from "node:assert/strict";
import { test } from "node:test";
import { countPixels, openExamples } from "./chromium.js";

test("a baked scene shows its surface and a path, and its crowd climbs the stairs", async (context) => {
  const { page, url, fetched } = await openExamples(context);
  await page.goto(url + "courtyard.html");
  await page.getByText("0 walking").waitFor();
  await page.mouse.click(500, 100);
  await page.getByText("12 walking").waitFor();
  const picture = await page.screenshot({ path: process.env.WAYWORLD_COURTYARD });
  const { pink, blue } = await page.evaluate(countPixels, picture.toString("base64"));
  assert(pink > 300 && blue > 40_000, `${pink} pixels of path and ${blue} of surface`);
  await page.getByText("12 arrivals").waitFor();
  const modules = fetched.filter((each) => each.endsWith(".wasm"));
  assert.deepEqual(modules, [url + "wayworld/navigation.wasm"]);
});
