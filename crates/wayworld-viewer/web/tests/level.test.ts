import { writeFileSync } from "node:fs";
import { expect } from "@playwright/test";
import type { Point } from "../src/protocol";
import { test } from "./harness";
import { SURFACE, yard } from "./yard";

const NAME = "<b id=bold>yard.vox";
const GAP: Point = [40.5, SURFACE, 28.5];
const LAWN: Point = [44, SURFACE, 38];
const OVER_CAVE: Point = [24, SURFACE, 40];

const isOrange = (r: number, g: number, b: number) => r > 230 && g > 60 && g < 160 && b < 70;
const isPurple = (r: number, g: number, b: number) => r > 2 * g + 20 && b > 2 * g + 20;

let level = "";

test.beforeEach(async ({ viewer }, info) => {
  writeFileSync((level = info.outputPath(NAME)), yard());
  await viewer.serve(level);
});

test("a route goes round a door while it is shut", async ({ viewer, page }) => {
  await viewer.open(`?plain&reach=4#44,${SURFACE},29,0,75,55`);
  await expect(page.locator("#title")).toHaveText(NAME);
  await expect(page.locator("#bold")).toHaveCount(0);

  const onTheWay: Point = [40.5, SURFACE, 25];
  await viewer.use("Route", [40.5, SURFACE, 20.5], [40.5, SURFACE, 34.5]);
  await expect.poll(() => viewer.routeCost("exact")).toBe(14);
  expect(await viewer.routeCost("fast")).toBeGreaterThanOrEqual(14);
  await expect.poll(() => viewer.countPixels(onTheWay, 24, isOrange)).toBeGreaterThan(20);

  await viewer.use("Door", GAP);
  await expect.poll(() => viewer.routeCost("exact")).toBeGreaterThan(38);
  await expect.poll(() => viewer.countPixels(onTheWay, 24, isOrange)).toBe(0);
  await viewer.use("Door", [40.5, SURFACE + 1, 28.5]);
  await expect.poll(() => viewer.routeCost("exact")).toBe(14);
});

test("digging or cutting opens a cave, and building shuts it", async ({ viewer, page }) => {
  await viewer.open(`?plain&reach=4#24,${SURFACE},40,0,88,45`);
  const [before, cave] = [
    await viewer.figure("Chunks in this tab"),
    () => viewer.countPixels(OVER_CAVE, 20, isPurple),
  ];
  expect(await cave()).toBe(0);

  await viewer.press("Dig");
  await page.getByLabel("Brush").fill("6");
  await viewer.use("Dig", OVER_CAVE);
  await expect.poll(() => viewer.figure("Chunks in this tab")).toBeGreaterThan(before);
  await expect.poll(cave).toBe(400);

  await page.getByLabel("Brush").fill("10");
  await page.getByLabel("Material").selectOption({ index: 0 }, { force: true });
  await viewer.use("Build", [27.5, SURFACE, 40]);
  await expect.poll(cave).toBe(0);
  await page.getByLabel("Cut height").fill("40");
  await expect.poll(cave).toBe(400);
});

test("an attack starts the cooldown, which a pause holds and a step counts down", async ({
  viewer,
  page,
}) => {
  await viewer.open("?plain&reach=2");
  const attack = page.getByRole("button", { name: "Attack" });
  expect([await viewer.meter("Cooldown"), await viewer.meter("Target")]).toEqual([0, 400]);
  await attack.click();
  await page.waitForFunction(() => document.querySelector("#attack:disabled"));
  await page.keyboard.press("p");
  await expect(page.locator("#pause")).toHaveAttribute("aria-pressed", "true");
  const left = await viewer.meter("Cooldown");
  expect(left).toBeGreaterThan(0);
  expect(await viewer.meter("Target")).toBeLessThan(400);

  await viewer.press("Step");
  await viewer.waitTicks(10);
  expect(await viewer.meter("Cooldown")).toBe(left - 1);
  await viewer.press("Pause");
  await expect(attack).toBeEnabled();
  await page.getByRole("switch").click();
  await expect(page.getByRole("switch")).toBeChecked();
  await expect.poll(() => viewer.meter("Cooldown")).toBeGreaterThan(0);
});

test("agents are added and sent, and each overlay and the frozen camera draw", async ({
  viewer,
  page,
}) => {
  await viewer.open(`?plain&reach=4#44,${SURFACE},38,0,80,30`);
  const isGrass = (r: number, g: number, b: number) => g > r + 15 && g > b + 30;
  const marked = (point: Point) => viewer.countPixels(point, 120, (r, g, b) => !isGrass(r, g, b));
  await expect.poll(() => marked(LAWN)).toBe(0);
  for (const overlay of ["Lattice", "Islands", "Flow field"]) {
    await viewer.press(overlay);
    await expect.poll(() => marked(LAWN), overlay).toBeGreaterThan(1000);
    await viewer.press(overlay);
    await expect.poll(() => marked(LAWN), overlay).toBe(0);
  }
  await viewer.press("Portals");
  await expect
    .poll(() => viewer.countPixels([48, SURFACE, 40], 160, (r, g) => r > 240 && g < 70))
    .toBeGreaterThan(20);

  await viewer.press("Add");
  await page.getByLabel("Agents").fill("9");
  await viewer.use("Add", LAWN);
  await expect.poll(() => viewer.figure("Agents")).toBe(10);
  await viewer.press("Occupancy");
  await expect.poll(() => viewer.countPixels(LAWN, 120, isOrange)).toBeGreaterThan(1000);
  await viewer.use("Send", [50, SURFACE, 38]);
  await expect.poll(() => viewer.figure("Arrivals")).toBe(9);

  const held = await viewer.figure("Chunks in this tab");
  await viewer.press("Freeze");
  await expect.poll(() => viewer.figure("Chunks in this tab")).toBeGreaterThan(held);
  expect(await viewer.figure("Chunks in view")).toBeLessThanOrEqual(held);
});

test("a click on the map lands on the ground there, and a flight climbs", async ({
  viewer,
  page,
}) => {
  await viewer.open("?plain&reach=4#32,70,32,0,40,60");
  const pose = () => new URL(page.url()).hash.slice(1).split(",").map(Number);
  await page.getByLabel("Map").click({ position: { x: 124, y: 124 } });
  await expect.poll(() => pose()[1]).toBe(SURFACE);
  expect(pose()[0]).toBeGreaterThan(45);

  await viewer.press("Fly");
  await page.keyboard.down("s");
  await expect.poll(() => pose()[1]).toBeGreaterThan(SURFACE + 30);
});

test("the page says when the server is gone, and reconnects", async ({ viewer, page }) => {
  await viewer.open("?plain&reach=2");
  await viewer.stop();
  await expect(page.getByRole("alert")).toContainText("Can't reach");
  await viewer.serve(level, "--port", new URL(viewer.url).port, "--agents", "7");
  await expect.poll(() => viewer.figure("Agents")).toBe(7);
  await expect(page.getByRole("alert")).toBeHidden();
  await expect.poll(() => viewer.figure("Chunks in this tab")).toBeGreaterThan(0);
  // The browser itself logs each attempt that fails.
  const others = viewer.errors
    .splice(0)
    .filter((error) => !error.startsWith("WebSocket connection"));
  expect(others).toEqual([]);
});

test("beyond loopback the page needs its token, and keeps it", async ({ viewer, page }) => {
  await viewer.stop();
  await viewer.serve(level, "--bind", "0.0.0.0");
  await viewer.open("&plain&reach=2");
  await expect(page).toHaveURL(/token=.*#/);
  await page.reload();
  await viewer.settle();
  await page.goto(new URL("?plain", viewer.url).href);
  await expect(page.getByRole("alert")).toContainText("token");
});
