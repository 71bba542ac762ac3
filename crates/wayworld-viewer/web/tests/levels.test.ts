/** Each kind of level is drawn as it is, and a missing route is explained. */

import { expect } from "@playwright/test";
import type { Point } from "../src/protocol";
import { type Color, isOrange, isRed, isYellow, poll, test, write } from "./harness";
import { beach, hall, metres, tiledMap, tileSheet } from "./levels";

const isCyan: Color = (r, g, b) => b > r + 50 && g > r + 30;

test("a mesh opens framed and uncovered, with its whole walkable surface", async ({
  viewer,
  page,
}) => {
  await viewer.show("hall.obj", hall(0.5));
  const isFramed = () =>
    [metres(0, 0, 0), metres(30, 0, 6)].every((corner) => {
      const [x, y] = viewer.onScreen(corner);
      return x > 240 && x < 860 && y > 0 && y < 560;
    });
  expect(isFramed()).toBe(true);
  await expect(page.locator("#cut-value")).toHaveText("1.8");
  const slider = page.getByLabel("Cut height");
  expect([await slider.getAttribute("min"), await slider.getAttribute("max")]).toEqual(["0", "17"]);
  for (const x of [7, 28])
    await poll(() => viewer.countPixels(metres(x, 0, 3), 6, isCyan)).toBe(36);

  await viewer.press("Islands");
  await expect(page.locator("#notes")).toContainText("Islands: 4 islands");
  await expect(page.locator("#notes")).toContainText("Links: this body neither jumps");
  await poll(() => viewer.countPixels(metres(28, 0, 3), 6, isCyan)).toBe(0);

  await viewer.look(metres(3, 0, 3), 0, 40, 10);
  expect(isFramed()).toBe(false);
  await page.keyboard.press("f");
  await poll(isFramed).toBe(true);
});

test("a narrow gap and a high step are named, and go with another body or file", async ({
  viewer,
  page,
}) => {
  await viewer.show("rooms.obj", hall(0.5));
  await viewer.look(metres(16, 0, 3), 0, 80, 240);
  const why = page.locator("#why-text");
  await viewer.use("Route", metres(10, 0, 1), metres(25, 0, 5));
  await expect(why).toHaveText(
    /^A gap is too narrow. It takes a radius of 0.2\d?, and the body's is 0.3.$/,
  );
  await poll(() => viewer.countPixels(metres(20, 0, 3), 50, isRed)).toBeGreaterThan(50);
  await poll(() => viewer.countPixels(metres(15, 0, 3), 60, isYellow)).toBeGreaterThan(50);
  await viewer.press("Try it");
  await poll(() => viewer.routeCost("exact")).toBeGreaterThan(0);
  await viewer.press("Reset");
  await expect(why).toContainText("too narrow");

  write("rooms.obj", "v 0 0 zero");
  await expect(page.locator("#failure")).toContainText("rooms.obj");
  write("rooms.obj", hall(1));
  await poll(() => viewer.routeCost("exact")).toBeGreaterThan(0);
  await expect(page.locator("#failure")).toBeHidden();

  await viewer.use("Route", metres(10, 0, 1), metres(3.5, 0.7, 3));
  await expect(why).toHaveText(
    "A step is too high. It takes a climb of 0.7, and the body's is 0.45.",
  );
  await page.getByLabel("Climb").fill("0.75");
  await poll(() => viewer.routeCost("exact")).toBeGreaterThan(0);
  await poll(() => viewer.figure("Agents")).toBe(2);
});

test("the option file still sets what no slider has", async ({ viewer, page }) => {
  await viewer.show("options.obj", hall(1), "--config", write("body.toml", "radius = 0.3"));
  const [radius, climb] = [page.getByLabel("Radius"), page.getByLabel("Climb")];
  await climb.fill("0.75");
  write("body.toml", "radius = 0.35\nclimb = 0.2");
  await expect(radius).toHaveValue("0.35");
  await expect(climb).toHaveValue("0.75");
  await page.getByLabel("Slope").fill("30");
  write("body.toml", "radius = 0.32\nclimb = 0.25");
  await expect(radius).toHaveValue("0.32");
  await viewer.press("Reset");
  await expect(climb).toHaveValue("0.25");
});

test("a Tiled map has its own tiles, and its locked door is named", async ({ viewer, page }) => {
  write("sheet.png", tileSheet());
  await viewer.show("keep.tmx", tiledMap('orientation="orthogonal"', "sheet.png"));
  const isBlue: Color = (r, g, b) => b > 150 && r + g < 60;
  const isPureRed: Color = (r, g, b) => r > 150 && g + b < 60;
  await poll(() => viewer.countPixels([1.25, 0, 1.3], 4, isPureRed)).toBe(16);
  await poll(() => viewer.countPixels([1.75, 0, 1.3], 4, isBlue)).toBe(16);
  await poll(() => viewer.countPixels([1.25, 0, 3.5], 4, isBlue)).toBe(16);

  await viewer.use("Route", [0.5, 0, 4.5], [7.5, 0, 2.5]);
  const text = "The door “<b id=bold>Gate” is locked, and needs the key “brass”.";
  await expect(page.locator("#why-text")).toHaveText(text);
  await expect(page.locator("#bold")).toHaveCount(0);
  await poll(() => viewer.countPixels([5.5, 0, 2.5], 160, isRed)).toBeGreaterThan(50);
});

test("a hex map is drawn on hexagons, with a colour for a tile that has no image", async ({
  viewer,
}) => {
  await viewer.show("hexes.tmx", tiledMap('orientation="hexagonal" hexsidelength="4"', "gone.png"));
  await viewer.look([4, 0, 2], 0, 88, 14);
  const isSky: Color = (r, g, b) => r === 0xcf && g === 0xe0 && b === 0xee;
  const row = Math.sqrt(3) / 2;
  // The first row's north side is a zigzag.
  await poll(() => viewer.countPixels([0.5, 0, 0.03], 2, isSky)).toBe(0);
  await poll(() => viewer.countPixels([1, 0, 0.03], 2, isSky)).toBe(4);
  const colors = new Set<number>();
  for (const tile of [
    [2, 0, 1.5 * row],
    [0.5, 0, 4.5 * row],
  ] as Point[])
    await viewer.countPixels(tile, 1, (r) => !colors.add(r));
  expect(colors.size).toBe(2);
});

test("a heightmap is smooth, and a route's pin stands where its line ends", async ({
  viewer,
  page,
}) => {
  const options = ["--vertical-scale", "64", "--sea-level", "4", "--radius", "1.2"];
  await viewer.show("beach.png", beach(), ...options);
  await viewer.look([20, 5, 12], 270, 30, 30);
  // Voxels would show the dark risers of their steps.
  const contrast = async () => {
    const greens: number[] = [];
    await viewer.countPixels([24, 6, 20], 24, (r, g, b) => !greens.push(b > r ? NaN : g));
    return Math.max(...greens) - Math.min(...greens);
  };
  await poll(contrast).toBeLessThan(6);

  await viewer.look([20, 5, 12], 0, 88, 70);
  const shallows: Point = [14.5, 4, 4.5];
  await viewer.use("Route", [36.5, 9, 4.5], shallows);
  await poll(() => viewer.countPixels([17.5, 4.4, 4.5], 24, isOrange)).toBeGreaterThan(60);
  expect(await viewer.countPixels(shallows, 10, isOrange)).toBe(0);

  await viewer.use("Route", [36.5, 9, 4.5], [4.5, 4, 4.5]);
  await expect(page.locator("#why-text")).toHaveText(
    "Water is in the way, and the body doesn't swim.",
  );
  await expect(page.locator("#why-nearest")).toContainText("nearest point");
});
