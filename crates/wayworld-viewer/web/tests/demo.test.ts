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

  // A forest, from above.
  await viewer.open("?plain&reach=4#255,25,325,0,88,50");
  await viewer.press("Pause");
  await viewer.waitTicks(10);
  const [props, felled] = [await viewer.figure("Props"), page.getByText("Felled")];
  for (let x = 248; x < 262 && (await felled.count()) === 0; x++)
    await viewer.use("Fell", [x, 25, 325]);
  await expect.poll(() => viewer.figure("Props")).toBe(props - 1);
});
