/** The tools and the hero's panel. */

import { expect } from "@playwright/test";
import type { Point } from "../src/protocol";
import { type Color, isOrange, isPurple, isYellow, poll, test, write } from "./harness";
import { rows } from "./levels";
import { SURFACE, yard } from "./yard";

test("a door spans its gap as previewed, and no click stacks or adds one by mistake", async ({
  viewer,
  page,
}) => {
  // The gap is wider than the rooms are deep.
  const name = "<b id=bold>gap.txt";
  await viewer.show(
    name,
    rows(20, 9, (x, z) => z === 4 && (x < 3 || x > 16)),
  );
  await expect(page.locator("#bold")).toHaveCount(0);
  await viewer.look([10, 0, 4.5], 90, 88, 34);
  const onTheWay: Point = [14.5, 0, 2.5];
  await viewer.use("Route", [14.5, 0, 0.5], [14.5, 0, 8.5]);
  await poll(() => viewer.routeCost("exact")).toBe(8);
  await poll(() => viewer.countPixels(onTheWay, 12, isOrange)).toBeGreaterThan(20);

  await viewer.press("Door");
  await page.mouse.move(...viewer.onScreen([3.5, 0, 4.5]));
  await poll(() => viewer.countPixels([12.5, 2, 4.5], 4, isYellow)).toBe(16);
  await viewer.use("Door", [3.5, 0, 4.5]);
  await expect(page.locator("#why-text")).toHaveText("A door is shut.");
  await poll(() => viewer.countPixels(onTheWay, 12, isOrange)).toBe(0);

  await page.keyboard.down("Shift");
  await viewer.use("Door", [14.5, 0, 1.5]);
  await page.keyboard.up("Shift");
  await viewer.waitTicks(4);
  await expect(page.locator("#why-text")).toHaveText("A door is shut.");
  await viewer.use("Door", [6.5, 0, 4.92]);
  await poll(() => viewer.routeCost("exact")).toBe(8);
  await viewer.use("Door", [6.5, 0, 5.4]);
  await expect(page.locator("#why-text")).toHaveText("A door is shut.");
  await viewer.use("Door", [6.5, 2, 4.5]);
  await poll(() => viewer.routeCost("exact")).toBe(8);
});

test("digging opens a cave, and building shuts it", async ({ viewer, page }) => {
  await viewer.show("dig.vox", yard());
  await viewer.look([24, SURFACE, 40], 0, 88, 45);
  const overCave: Point = [24, SURFACE, 40];
  const cave = () => viewer.countPixels(overCave, 20, isPurple);
  expect(await cave()).toBe(0);

  await viewer.press("Dig");
  await page.getByLabel("Brush").fill("6");
  await viewer.use("Dig", overCave);
  await poll(cave).toBe(400);

  await viewer.press("Build");
  await page.getByLabel("Brush").fill("10");
  const swatch = page.getByRole("radio").first();
  await expect(swatch).toHaveCSS("background-color", /^rgb\(\d+, \d+, \d+\)$/);
  await expect(page.getByRole("radio", { name: "color4", exact: true })).toHaveCSS(
    "background-color",
    "rgb(200, 30, 230)",
  );
  await swatch.check();
  await viewer.use("Build", [27.5, SURFACE, 40]);
  await poll(cave).toBe(0);
});

test("the hero's panel says what it does, and a fight has a beginning and an end", async ({
  viewer,
  page,
}) => {
  await viewer.show(
    "duel.txt",
    rows(16, 5, (x) => x === 12),
  );
  const [status, readiness] = [page.locator("#hero-status"), page.locator("#readiness")];
  const isDummy: Color = (r, g, b) => g > 2 * r + 20 && g > b + 20;
  await poll(() => viewer.countPixels([5.5, 0, 2.5], 200, isDummy)).toBeGreaterThan(50);
  await expect(status).toHaveText("Standing");
  await viewer.use("Walk", [14.5, 0, 2.5]);
  await expect(status).toHaveText("Walking");
  await expect(status).toHaveText(/^Stopped [\d.]+ units short of its goal$/);
  await viewer.press("Why?");
  await expect(page.locator("#why-text")).toContainText("The goal is walled off");

  // An alert of a long fight counts the time for which the hero has a target.
  const [attack, target] = [
    page.getByRole("button", { name: "Attack" }),
    page.getByRole("meter", { name: "Target" }),
  ];
  await expect(readiness).toHaveText("Not fighting");
  await expect(target).toBeHidden();
  // The attack is sent before the pause has disabled its button.
  await page.evaluate(() =>
    ["pause", "attack"].forEach((id) => document.getElementById(id)?.click()),
  );
  await expect(status).toHaveText("Refused: the world is paused");
  await viewer.press("Pause");
  await attack.click();
  await expect(readiness).toHaveText("Cooling down");
  await page.keyboard.press("p");
  await expect(page.locator("#pause")).toHaveAttribute("aria-pressed", "true");
  const left = await viewer.meter("Cooldown");
  await poll(() => viewer.meter("Target")).toBeLessThan(400);
  await viewer.press("Step");
  await poll(() => viewer.meter("Cooldown")).toBe(left - 1);
  await viewer.press("Pause");
  await expect(readiness).toHaveText("Not fighting");
  await expect(target).toBeHidden();
  await page.getByRole("switch").click();
  await expect(page.getByRole("switch")).toBeChecked();
  await poll(() => viewer.meter("Cooldown")).toBeGreaterThan(0);
});

test("agents are added, sent and inspected, and keys leave the Agents field", async ({
  viewer,
  page,
}) => {
  await viewer.show(
    "cells.txt",
    rows(24, 4, (x) => x === 4),
  );
  const [count, notices] = [page.getByLabel("Agents"), page.locator("#notices")];
  await viewer.press("Add");
  await count.fill("200");
  await viewer.use("Add", [1.5, 0, 1.5]);
  await expect(notices).toContainText("Added 16 of 200 agents");

  await count.fill("1");
  await page.keyboard.press("Enter");
  await page.keyboard.press("2");
  await expect(page.locator("#tool-Send")).toHaveAttribute("aria-pressed", "true");
  await count.focus();
  await page.mouse.move(...viewer.onScreen([9.5, 0, 0.5]));
  await page.keyboard.press("3");
  await expect(page.locator("#tool-Add")).toHaveAttribute("aria-pressed", "true");
  await expect(count).toHaveValue("1");

  await count.fill("16");
  await viewer.use("Send", [20.5, 0, 1.5]);
  await viewer.use("Route", [1.5, 1, 3.5]);
  await expect(page.locator("#agent-facts")).toContainText("Go to 20.5, 0, 1.5");
  await expect(page.locator("#agent-facts")).toContainText("Stuck: no route leads to its goal");
  await page.keyboard.press("Escape");

  await count.evaluate((field: HTMLInputElement) => (field.value = "1"));
  await viewer.use("Add", [22.5, 0, 3.5]);
  await viewer.use("Send", [22.5, 0, 0.5]);
  await poll(() => viewer.figure("Arrivals")).toBe(1);
  await viewer.use("Walk", [6.5, 0, 0.5]);
  await expect(page.locator("#hero-status")).toHaveText("Walking");
  await viewer.press("Pause");
  const isPath: Color = (r, g, b) => b > r + 60 && b > g + 40;
  await poll(() => viewer.countPixels([7.5, 0, 1], 40, isPath)).toBeGreaterThan(10);
  const isArrow: Color = (r, g, b) => r < 50 && b < 100 && b > g + 15 && g > r + 8;
  const arrow = () => viewer.countPixels([12, 0, 2], 240, isArrow);
  // A paused agent has no velocity, so the hero walks to and fro until its arrow has been seen.
  await poll(arrow).toBeLessThan(10);
  await viewer.press("Pause");
  let laps = 0;
  const walkingArrow = async () => {
    if ((await page.locator("#hero-status").textContent()) === "Standing")
      await viewer.use("Walk", [laps++ % 2 ? 6.5 : 19.5, 0, 0.5]);
    return arrow();
  };
  await poll(walkingArrow).toBeGreaterThan(30);
});

test("without its server the page claims nothing, and a restart leaves no old route", async ({
  viewer,
  page,
}) => {
  // Regions are 512 tiles wide.
  const level = await viewer.show(
    "long.txt",
    rows(600, 5, () => false),
  );
  await viewer.look([560, 0, 2.5], 0, 88, 40);
  await viewer.use("Route", [550.5, 0, 2.5], [570.5, 0, 2.5]);
  const line = () => viewer.countPixels([565, 0, 2.5], 12, isOrange);
  await poll(line).toBeGreaterThan(20);

  await viewer.stop();
  await expect(page.getByRole("alert")).toContainText("Can't reach");
  for (const name of ["Fell", "Door", "Pause", "Attack"])
    await expect(page.getByRole("button", { name, exact: true })).toBeDisabled();
  await page.mouse.click(...viewer.onScreen([555.5, 0, 0.5]));
  await expect(page.locator("#route"), "the click begins no other route").toBeVisible();

  write(
    "long.txt",
    rows(600, 5, (x) => x === 560),
  );
  await viewer.serve(level);
  await expect(page.locator("#why-text")).toContainText("The goal is walled off");
  await poll(line).toBe(0);
});
