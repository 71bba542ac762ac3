import { expect } from "@playwright/test";
import { poll, test } from "./harness";

test("the demo world starts on the ground, with a crowd, props and a boss fight", async ({
  viewer,
  page,
}) => {
  test.slow();
  await viewer.serve("--agents", "2000");
  await page.goto(`${viewer.url}?plain&reach=4`);
  await viewer.open("Demo world");
  await poll(() => viewer.figure("Agents")).toBe(2001); // With the troll.
  await poll(() => viewer.figure("Moving / stuck")).toBeGreaterThan(1000);
  // Alerts of a boss and of a long fight both last for as long as the hero has a target.
  const banner = page.locator("#banner");
  await expect(page.locator("#readiness")).toHaveText("Not fighting");
  await expect(banner).toBeHidden();
  await viewer.press("Attack");
  await expect(banner).toHaveText(/High alert: .*boss fight/);
  await expect(page.locator('#phases [aria-label="Movement"]')).toHaveAttribute(
    "aria-valuenow",
    /[1-9]/,
  );
  await expect(page).toHaveURL(/#335\.5,[1-9]\d*,372\.5,/);

  await page.getByLabel("Drop").fill("2");
  await expect(page.locator("#baking")).toBeVisible();
  await expect(page.locator("#baking")).toBeHidden({ timeout: 120_000 });
  await expect(page.locator("#failure")).toBeHidden();
  await expect(banner).toBeHidden();
  await viewer.waitTicks(10);
  await poll(() => viewer.figure("Moving / stuck")).toBeGreaterThan(1000);

  // A forest, from above.
  await viewer.press("Pause");
  await viewer.look([255, 25, 325], 0, 88, 50);
  const [props, felled] = [await viewer.figure("Props"), page.getByText("Felled")];
  for (let x = 248; x < 262 && (await felled.count()) === 0; x++) {
    await viewer.use("Fell", [x, 25, 325]);
    await viewer.waitTicks(2);
  }
  await poll(() => viewer.figure("Props")).toBe(props - 1);

  await viewer.stop();
  await page.locator("#notices").evaluate((list) => list.replaceChildren());
  for (let x = 248; x < 262; x++) await page.mouse.click(...viewer.onScreen([x, 25, 325]));
  await expect(page.locator("#notices")).toBeEmpty();
});
