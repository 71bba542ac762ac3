import { expect } from "@playwright/test";
import { test } from "./harness";

test("draw docs/viewer.png", async ({ viewer, page }) => {
  await viewer.serve("--agents", "3000");
  await page.goto(`${viewer.url}?reach=16&show=&route=262,28,262,375,20,352#322,23,338,22,30,165`);
  await viewer.open("Demo world");
  await expect(page.locator("#why")).toBeVisible();
  await expect(page.locator("#why-text")).toContainText("Water is in the way");
  await viewer.waitTicks(100);
  // The tick's time says nothing while the same cores draw the page in software.
  await page.locator("#tick-time").evaluate((time) => time.toggleAttribute("hidden"));
  await page.screenshot({ path: "../../../docs/viewer.png" });
});
