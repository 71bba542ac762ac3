/** The camera, the overlays, the address and the layout. */

import { expect } from "@playwright/test";
import type { Point } from "../src/protocol";
import { type Color, isOrange, isPurple, poll, test, write } from "./harness";
import { SURFACE, yard } from "./yard";

const isGrass: Color = (r, g, b) => g > r + 15 && g > b + 30;

test("each overlay draws or says why not, and Esc clears the flow field's goal", async ({
  viewer,
  page,
}) => {
  await viewer.show("lawn.vox", yard());
  const [lawn, notes]: [Point, ReturnType<typeof page.locator>] = [
    [50, SURFACE, 50],
    page.locator("#notes"),
  ];
  await viewer.look(lawn, 0, 80, 30);
  const marked = () => viewer.countPixels(lawn, 80, (r, g, b) => !isGrass(r, g, b));
  await expect(notes).toContainText("Paths: no agent has a route");
  for (const overlay of ["Lattice", "Walkable"]) {
    await poll(marked, overlay).toBe(0);
    await viewer.press(overlay);
    await poll(marked, overlay).toBeGreaterThan(400);
    await viewer.press(overlay);
  }
  await viewer.press("Portals");
  await poll(() =>
    viewer.countPixels([48, SURFACE, 52], 300, (r, g) => r > 240 && g < 70),
  ).toBeGreaterThan(20);
  await viewer.press("Portals");

  await viewer.press("Flow field");
  await viewer.use("Route", [46, SURFACE, 46], [54, SURFACE, 46]);
  await expect(notes).toContainText("Flow field: to the last goal");
  await page.keyboard.press("Escape");
  await expect(notes).toContainText("Flow field: to the focus");
  await poll(marked).toBeGreaterThan(400);
  await viewer.press("Flow field");

  await viewer.press("Add");
  await page.getByLabel("Agents").fill("9");
  await viewer.use("Add", lawn);
  await viewer.press("Occupancy");
  await poll(() => viewer.countPixels(lawn, 80, isOrange)).toBeGreaterThan(500);
});

test("no way of moving the camera ends on an empty screen", async ({ viewer, page }) => {
  await viewer.show("camera.vox", yard());
  await viewer.look([8, SURFACE, 8], 0, 88, 12);
  const grass = () => viewer.countPixels(viewer.pose.slice(0, 3) as Point, 200, isGrass);
  const [held, freeze] = [await viewer.figure("Chunks in view"), page.locator("#freeze")];
  await viewer.press("Freeze");
  await poll(grass).toBeLessThan(30_000);
  expect(await viewer.figure("Chunks in view")).toBeLessThanOrEqual(held);
  await viewer.press("Freeze");
  await poll(grass).toBe(40_000);

  await viewer.press("Freeze");
  await viewer.press("Find hero");
  await expect(freeze).toHaveAttribute("aria-pressed", "false");
  await poll(() => viewer.pose[0]).toBeGreaterThan(25);
  await poll(grass).toBeGreaterThan(20_000);

  await page.getByLabel("Map", { exact: true }).click({ position: { x: 204, y: 204 } });
  await poll(() => viewer.pose.slice(0, 3)).toEqual([63.5, SURFACE, 63.5]);
  await poll(grass).toBeGreaterThan(8000);

  await viewer.press("Fly");
  await page.keyboard.down("s");
  await poll(() => viewer.pose[1]).toBeGreaterThan(SURFACE + 5);
  await page.keyboard.up("s");
});

test("a narrow window can open the map and the figures", async ({ viewer, page }) => {
  await viewer.show("narrow.txt", "....");
  const [usual, map] = [page.viewportSize(), page.getByLabel("Map", { exact: true })];
  await page.setViewportSize({ width: 700, height: 640 });
  await expect(map).toBeHidden();
  await page.getByRole("button", { name: "Map and body" }).click();
  await expect(map).toBeVisible();
  await expect(page.locator('[data-figure="Agents"]')).toBeVisible();
  if (usual) await page.setViewportSize(usual);
});

test("a link keeps its token, the cut, the flight, the reach and the overlays", async ({
  viewer,
  page,
}) => {
  await viewer.serve(write("cave.vox", yard()), "--bind", "0.0.0.0");
  await page.goto(`${viewer.url}&plain`);
  await viewer.open("cave.vox");
  await viewer.press("Fly");
  await viewer.look([24, 20, 40], 0, 88, 24);
  await page.getByLabel("Cut height").fill("30");
  await page.getByLabel("Reach").fill("3");
  await viewer.press("Portals");
  await expect(page).toHaveURL(/token=.*show=.*portals/);

  await page.reload();
  await poll(() => viewer.countPixels([24, 20, 40], 20, isPurple)).toBeGreaterThan(300);
  await expect(page.getByLabel("Cut height")).toHaveValue("30");
  await expect(page.getByLabel("Reach")).toHaveValue("3");
  for (const id of ["#fly", "#portals"])
    await expect(page.locator(id)).toHaveAttribute("aria-pressed", "true");

  await page.goto(new URL("?plain", viewer.url).href);
  await expect(page.getByRole("alert")).toContainText("token");
  await page.goto("about:blank");
});
