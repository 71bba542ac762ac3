import { expect } from "@playwright/test";
import { test } from "./harness";

test("draw docs/viewer.png", async ({ viewer, page }) => {
  await viewer.serve("--agents", "6000");
  await viewer.open("?reach=20#322,23,338,22,27,175");
  await viewer.use("Route", [388, 23, 378], [255, 28, 250]);
  await expect.poll(() => viewer.routeCost("exact")).toBeGreaterThan(0);
  await page.getByRole("switch").dispatchEvent("click");
  await viewer.waitTicks(300);
  await page.screenshot({ path: "../../../docs/viewer.png" });
});
