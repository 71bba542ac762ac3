import { expect } from "@playwright/test";
import { poll, test } from "./harness";

test("the demo world starts on the ground, with a crowd, props and a boss fight", async ({
  viewer,
  page,
}) => {
  await viewer.serve("--agents", "2000");
  await page.goto(`${viewer.url}?plain&reach=4`);
  await viewer.open("Demo world");
  expect(await viewer.figure("Agents")).toBe(2000);
  await poll(() => viewer.figure("Moving / stuck")).toBeGreaterThan(1000);
  await expect(page.locator("#banner")).toHaveText(/High alert: .*boss fight/);
  await expect(page.locator('#phases [aria-label="Movement"]')).toHaveAttribute(
    "aria-valuenow",
    /[1-9]/,
  );
  await expect(page).toHaveURL(/#335\.5,[1-9]\d*,372\.5,/);

  // A forest, from above.
  await viewer.press("Pause");
  await viewer.look([255, 25, 325], 0, 88, 50);
  const [props, felled] = [await viewer.figure("Props"), page.getByText("Felled")];
  let x = 248;
  for (; x < 262 && (await felled.count()) === 0; x++) {
    await viewer.use("Fell", [x, 25, 325]);
    await viewer.waitTicks(2);
  }
  await poll(() => viewer.figure("Props")).toBe(props - 1);

  await viewer.stop();
  await page.locator("#notices").evaluate((list) => list.replaceChildren());
  for (; x < 262; x++) await page.mouse.click(...viewer.onScreen([x, 25, 325]));
  await expect(page.locator("#notices")).toBeEmpty();
});
