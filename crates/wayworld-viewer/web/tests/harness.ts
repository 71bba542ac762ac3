import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { test as base, expect, type Page } from "@playwright/test";
import { MathUtils, PerspectiveCamera, Vector3 } from "three";
import type { Point } from "../src/protocol";

const COMMAND = process.env.WAYWORLD_COMMAND ?? "wayworld";

export type Color = (red: number, green: number, blue: number) => boolean;
export const isOrange: Color = (r, g, b) => r > 230 && g > 60 && g < 160 && b < 70;
export const isYellow: Color = (r, g, b) => r > 220 && g > 180 && b < 110;
export const isRed: Color = (r, g, b) => r > 200 && g < 50 && b < 70;
export const isPurple: Color = (r, g, b) => r > 2 * g + 20 && b > 2 * g + 20;

/** Retries often, since a test waits many times for things that take a tick or two. */
export const poll = <T>(read: () => T | Promise<T>, message?: string) =>
  expect.poll(read, { message, intervals: [50, 100, 100, 200] });

/**
 * One page, and the `wayworld view` that it shows. Compiling shaders without a GPU is slow, so
 * tests share the page: each starts its own server on the same port, and the page reconnects.
 */
export class Viewer {
  url = "";
  /** The console's errors, which fail the test. */
  readonly errors: string[] = [];
  private server?: ChildProcess;

  constructor(readonly page: Page) {
    page.on("console", (message) => {
      // The browser itself logs each attempt to connect that fails.
      if (message.type() === "error" && !message.text().startsWith("WebSocket connection"))
        this.errors.push(message.text());
    });
    page.on("pageerror", (error) => this.errors.push(error.message));
    page.on("request", (request) => {
      const isOurs = new URL(request.url()).origin === new URL(this.url).origin;
      if (!isOurs) this.errors.push(`fetched ${request.url()}`);
    });
  }

  /** Writes a level to the test's folder, and shows it. The page takes a new name for a new level. */
  async show(name: string, content: string | Buffer, ...options: string[]) {
    const path = write(name, content);
    await this.serve(path, ...options);
    await this.open(name);
    return path;
  }

  async serve(...options: string[]) {
    const port = this.url ? new URL(this.url).port : "0";
    await this.start(COMMAND, ["view", "--json", "--port", port, ...options]);
  }

  /** Starts `game.rs`, which cargo builds beside the command. */
  async serveGame() {
    const port = this.url ? new URL(this.url).port : "0";
    await this.start(join(dirname(COMMAND), "examples", "viewer_test_game"), [port]);
  }

  private async start(program: string, options: string[]) {
    await this.stop();
    const server = spawn(program, options, { stdio: ["ignore", "pipe", "inherit"] });
    this.server = server;
    const [line] = (await once(createInterface(server.stdout), "line")) as [string];
    const answer = JSON.parse(line) as { url: string; error?: string };
    expect(answer.error).toBeUndefined();
    this.url = answer.url;
  }

  async stop() {
    if (!this.server?.kill()) return;
    await once(this.server, "exit");
    this.server = undefined;
    if (this.page.url().startsWith("http"))
      await expect(this.page.getByRole("alert")).toBeVisible();
  }

  /** Waits until the page shows the world of this title. */
  async open(title: string) {
    if (!this.page.url().startsWith("http")) await this.page.goto(`${this.url}?plain`);
    await expect(this.page.getByRole("alert")).toBeHidden();
    await expect(this.page.locator("#title")).toHaveText(title);
    await this.settle();
  }

  /** Moves the camera, as a link does. */
  async look(focus: Point, yaw: number, pitch: number, distance: number) {
    const pose = [...focus, yaw, pitch, distance].join();
    await this.page.evaluate((hash) => (location.hash = hash), pose);
    await this.settle();
  }

  /** The focus, yaw, pitch and distance in the page's address. */
  get pose() {
    return new URL(this.page.url()).hash.slice(1).split(",").map(Number);
  }

  /** Waits until all that the camera sees has come. */
  async settle() {
    await this.waitTicks(6);
    const isWhole = async () =>
      (await this.figure("Chunks in view")) > 0 && (await this.figure("Still to come")) === 0;
    await poll(isWhole).toBe(true);
    // While a crowd walks, there is always more to draw.
    if ((await this.figure("Moving / stuck")) === 0)
      await expect(this.page.locator("#scene")).toHaveAttribute("aria-busy", "false");
  }

  async waitTicks(count: number) {
    const start = await this.figure("Ticks");
    await poll(async () => Math.abs((await this.figure("Ticks")) - start)).toBeGreaterThan(count);
  }

  async figure(name: string) {
    const text = await this.page.locator(`[data-figure="${name}"]`).textContent();
    return parseFloat(text?.replaceAll(",", "") ?? "");
  }

  async meter(name: string) {
    return Number(
      await this.page.getByRole("meter", { name, exact: true }).getAttribute("aria-valuenow"),
    );
  }

  async routeCost(kind: "fast" | "exact") {
    return Number((await this.page.locator(`#route-${kind} td`).allTextContents()).at(1));
  }

  async press(name: string) {
    await this.page.getByRole("button", { name, exact: true }).dispatchEvent("click");
  }

  /** Picks a tool, and clicks points of the world with it. */
  async use(tool: string, ...points: Point[]) {
    await this.press(tool);
    for (const point of points) await this.page.mouse.click(...this.onScreen(point));
  }

  /** How many pixels of the scene near a point pass a test. */
  async countPixels(point: Point, side: number, passes: Color) {
    const [x, y] = this.onScreen(point).map((at) => Math.round(at - side / 2));
    const png = await this.page.screenshot({ clip: { x, y, width: side, height: side } });
    const pixels = await this.page.evaluate(
      async (bytes) => {
        const image = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
        const pen = new OffscreenCanvas(image.width, image.height).getContext("2d", {
          willReadFrequently: true,
        });
        pen?.drawImage(image, 0, 0);
        return (pen?.getImageData(0, 0, image.width, image.height).data ?? []).join();
      },
      [...png],
    );
    const values = pixels.split(",").map(Number);
    return values.filter((red, at) => at % 4 === 0 && passes(red, values[at + 1], values[at + 2]))
      .length;
  }

  /** By the pose in the page's address. */
  onScreen(point: Point): [number, number] {
    const [x, y, z, yaw, pitch, distance] = this.pose;
    const { width, height } = this.page.viewportSize() ?? { width: 1, height: 1 };
    const [camera, focus] = [new PerspectiveCamera(45, width / height), new Vector3(x, y, z)];
    camera.position
      .setFromSphericalCoords(distance, MathUtils.degToRad(90 - pitch), MathUtils.degToRad(yaw))
      .add(focus);
    camera.lookAt(focus);
    camera.updateMatrixWorld();
    const seen = new Vector3(...point).project(camera);
    return [((seen.x + 1) / 2) * width, ((1 - seen.y) / 2) * height];
  }
}

/** Writes a file to the test's folder, and gives its path. */
export function write(name: string, content: string | Buffer) {
  const path = base.info().outputPath(name);
  writeFileSync(path, content);
  return path;
}

export const test = base.extend<{ viewer: Viewer }, { shared: Viewer }>({
  shared: [
    async ({ browser }, use, { project }) => {
      const viewer = new Viewer(await browser.newPage({ viewport: project.use.viewport }));
      await use(viewer);
      await viewer.stop();
    },
    { scope: "worker" },
  ],
  viewer: async ({ shared }, use) => {
    await use(shared);
    expect(shared.errors.splice(0)).toEqual([]);
  },
  page: ({ shared }, use) => use(shared.page),
});
