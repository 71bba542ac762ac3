// The example, from a host that sends no isolation headers. WAYWORLD_SCREENSHOT names a picture to keep.

import assert from "node:assert/strict";
import { test } from "node:test";
import { countPixels, openExamples } from "./chromium.js";

test("the example streams, culls and routes in a browser", async (context) => {
  const { page, url, fetched } = await openExamples(context);
  await page.goto(url);
  assert.equal(await page.evaluate(() => crossOriginIsolated), false);
  const sight = await page.getByText(/^[1-9]\d+ of \d+ chunks in view, 0 to come/).innerText();
  const [drawn, loaded] = sight.split(" of ").map((part) => parseInt(part));
  assert(drawn < loaded, sight);

  await page.mouse.click(520, 300);
  await page.getByText(/^Arrived at/).waitFor();
  const picture = await page.screenshot({ path: process.env.WAYWORLD_SCREENSHOT });
  const { pink, green } = await page.evaluate(countPixels, picture.toString("base64"));
  assert(pink > 100 && green > 20_000, `${pink} pixels of route and ${green} of grass`);
  assert(fetched.every((each) => each.startsWith(url)));
  for (const kind of [".wnav", ".wvox"])
    assert.equal(fetched.filter((each) => each.endsWith(kind)).length, 1);
});

test("on the canvas, a shut gate stops everyone until it opens", async (context) => {
  const { page, url } = await openExamples(context);
  await page.goto(url + "gate.html");
  await page.getByText("0 walking").waitFor();
  /** @type {(x: number, z: number) => Promise<void>} */
  const click = (x, z) => page.click("canvas", { position: { x: 32 * x + 16, y: 32 * z + 16 } });
  await click(12, 5);
  await click(15, 5);
  await page.getByText("12 stuck").waitFor();
  await click(12, 5);
  await page.getByText("12 arrivals").waitFor();
});
