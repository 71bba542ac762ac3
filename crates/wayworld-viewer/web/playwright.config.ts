import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defineConfig } from "@playwright/test";

const folders = (process.env.PATH ?? "").split(delimiter);
const chromium =
  process.env.CHROMIUM ?? folders.map((folder) => join(folder, "chromium")).find(existsSync);

export default defineConfig({
  testDir: "tests",
  workers: 1,
  reporter: "list",
  timeout: 90_000,
  expect: { timeout: 30_000 },
  use: {
    launchOptions: {
      executablePath: chromium,
      // WebGL in software, so that no GPU is needed.
      args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic"],
    },
  },
  projects: [
    { name: "tests", testMatch: "*.test.ts", use: { viewport: { width: 1100, height: 640 } } },
    {
      name: "picture",
      testMatch: "picture.ts",
      timeout: 400_000,
      expect: { timeout: 120_000 },
      use: { viewport: { width: 1600, height: 900 } },
    },
  ],
});
