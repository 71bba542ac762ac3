// The example, from a host that sends no isolation headers. WAYWORLD_SCREENSHOT names a picture to keep.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { chromium } from "playwright-core";
import { serve } from "../example/serve.js";
import { pack } from "./harness.js";

const folders = (process.env.PATH ?? "").split(delimiter);
const executablePath =
  process.env.CHROMIUM ?? folders.map((folder) => join(folder, "chromium")).find(existsSync);

/**
 * Runs in the page: how many pixels of a picture are the route's pink, and how many green.
 * @param {string} png In base 64.
 */
async function countPixels(png) {
  const image = await createImageBitmap(
    new Blob([Uint8Array.from(atob(png), (byte) => byte.charCodeAt(0))]),
  );
  const pen = new OffscreenCanvas(image.width, image.height).getContext("2d");
  pen?.drawImage(image, 0, 0);
  const data = pen?.getImageData(0, 0, image.width, image.height).data ?? [];
  const counts = { pink: 0, green: 0 };
  for (let at = 0; at < data.length; at += 4) {
    if (data[at] > 220 && data[at + 1] < 70) counts.pink++;
    if (data[at + 1] > Math.max(data[at], data[at + 2]) + 10) counts.green++;
  }
  return counts;
}

/** @param {import("node:test").TestContext} context */
async function open(context) {
  const { server, url } = await serve(pack);
  context.after(() => server.close().closeAllConnections());
  // WebGL in software, so that no GPU is needed.
  const args = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic"];
  const browser = await chromium.launch({ executablePath, args });
  context.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 720, height: 440 } });
  /** @type {[string[], string[]]} */
  const [errors, fetched] = [[], []];
  page.setDefaultTimeout(90_000);
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("request", (request) => fetched.push(request.url()));
  context.after(() => assert.deepEqual(errors, []));
  return { page, url, fetched };
}

test("the example streams, culls and routes in a browser", async (context) => {
  const { page, url, fetched } = await open(context);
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
  const { page, url } = await open(context);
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
