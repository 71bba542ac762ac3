import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { serve } from "../example/serve.js";
import { pack } from "./harness.js";

const folders = (process.env.PATH ?? "").split(delimiter);
const executablePath =
  process.env.CHROMIUM ?? folders.map((folder) => join(folder, "chromium")).find(existsSync);

/**
 * Runs in the page: how many pixels of a picture are the route's pink, how many green, and how many
 * the surface's blue.
 * @param {string} png In base 64.
 */
export async function countPixels(png) {
  const image = await createImageBitmap(
    new Blob([Uint8Array.from(atob(png), (byte) => byte.charCodeAt(0))]),
  );
  const pen = new OffscreenCanvas(image.width, image.height).getContext("2d");
  pen?.drawImage(image, 0, 0);
  const data = pen?.getImageData(0, 0, image.width, image.height).data ?? [];
  const counts = { pink: 0, green: 0, blue: 0 };
  for (let at = 0; at < data.length; at += 4) {
    if (data[at] > 220 && data[at + 1] < 70) counts.pink++;
    if (data[at + 1] > Math.max(data[at], data[at + 2]) + 10) counts.green++;
    if (data[at + 2] > data[at] + 70) counts.blue++;
  }
  return counts;
}

/** @param {import("node:test").TestContext} context */
export async function openPage(context) {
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
  return { page, errors, fetched };
}

/**
 * A page with the examples' host, on which nothing may go wrong.
 * @param {import("node:test").TestContext} context
 */
export async function openExamples(context) {
  const { server, url } = await serve(pack);
  context.after(() => server.close().closeAllConnections());
  const { page, errors, fetched } = await openPage(context);
  context.after(() => assert.deepEqual(errors, []));
  return { page, url, fetched };
}
