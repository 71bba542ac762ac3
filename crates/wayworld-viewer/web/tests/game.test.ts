import { expect } from "@playwright/test";
import { type Color, isPurple, isYellow, poll, test } from "./harness";

test("a game's own occupants, links, obstacles and bodies are shown", async ({ viewer, page }) => {
  await viewer.serveGame();
  await viewer.open("Game");
  await viewer.look([12, 1, 10], 0, 60, 46);
  const facts = page.locator("#agent-facts");
  await poll(() => viewer.countPixels([8.5, 1.7, 8.5], 16, isPurple)).toBeGreaterThan(30);
  await poll(() => viewer.countPixels([12.5, 1.5, 13.5], 16, isPurple)).toBeGreaterThan(30);
  await viewer.use("Route", [8.5, 2, 8.5]);
  await expect(page.locator("#agent-name")).toHaveText("Entity 7");
  // The dog has come to rest somewhere between its start and the player.
  for (let x = 4.5; x < 8 && !(await facts.textContent())?.includes("Order"); x += 0.5) {
    await viewer.use("Route", [x, 2, 8.5]);
    await viewer.waitTicks(2);
  }
  await expect(facts).toContainText("Follow entity 7");
  await page.keyboard.press("Escape");

  // The ogre is stuck, and so red. It is over three times as wide as a scout.
  const isStuck: Color = (r, g, b) => r > 3 * g && r > 3 * b;
  await poll(() => viewer.countPixels([4.3, 1.3, 13.7], 2, isStuck)).toBe(4);
  expect(await viewer.countPixels([5.2, 1.3, 13.7], 2, isStuck)).toBe(0);
  await viewer.use("Route", [3.5, 2, 13.5]);
  await expect(facts).toContainText("ogre");
  await page.locator("#agent-why").click();
  await expect(page.locator("#why-text")).toContainText("A gap is too narrow");
  await expect(page.locator("#why-nearest")).toContainText("leads agent 1 to");
  await page.keyboard.press("Escape");

  const isGreen: Color = (r, g, b) => g > 170 && r < 60 && b < 130;
  await poll(() => viewer.countPixels([7, 1, 17], 100, isGreen), "a jump").toBeGreaterThan(20);
  expect(await viewer.countPixels([3.5, 3, 1.5], 40, isYellow), "a ladder").toBeGreaterThan(20);
  await expect(page.getByLabel("Radius")).toBeDisabled();

  await viewer.use("Route", [10.5, 1, 5.5], [21.5, 1, 12.5]);
  await poll(() => viewer.routeCost("exact")).toBeGreaterThan(0);
  await page.mouse.move(...viewer.onScreen([12.5, 3, 2.5]));
  await page.mouse.down();
  await page.mouse.move(...viewer.onScreen([15.5, 3, 8.5]));
  await page.mouse.up();
  await expect(page.locator("#why-text")).toHaveText("An obstacle is in the way.");

  await page.keyboard.down("Shift");
  await viewer.use("Crate", [15.2, 3, 8.5]);
  await page.keyboard.up("Shift");
  await poll(() => viewer.routeCost("exact")).toBeGreaterThan(0);
  await page.getByRole("combobox", { name: "Body" }).selectOption("ogre");
  await expect(page.locator("#why-text")).toContainText("A gap is too narrow");
});
