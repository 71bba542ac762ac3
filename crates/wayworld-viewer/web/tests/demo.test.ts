import { expect } from "@playwright/test";
import { test } from "./harness";

test("the demo world starts on the ground, with a crowd, props and a boss fight", async ({
  viewer,
  page,
}) => {
  await viewer.serve("--agents", "2000");
  await viewer.open("?plain&reach=4");
  expect(await viewer.figure("Agents")).toBe(2000);
  await expect.poll(() => viewer.figure("Moving / stuck")).toBeGreaterThan(1000);
  await expect(page.locator("#banner")).toHaveText(/High alert: .*boss fight/);
  expect(await viewer.meter("Movement")).toBeGreaterThan(0);
  await expect(page).toHaveURL(/#335\.5,[1-9]\d*,372\.5,/);

  await viewer.open("?plain&reach=3#FOREST");
  await viewer.press("Pause");
  const props = await viewer.figure("Props");
  await viewer.use("Fell", TREE);
  await expect(page.getByRole("log")).toContainText("Felled");
  await expect.poll(() => viewer.figure("Props")).toBe(props - 1);
});
