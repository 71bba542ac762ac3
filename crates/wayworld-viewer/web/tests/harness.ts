import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { test as base, expect, type Page } from "@playwright/test";
import { MathUtils, PerspectiveCamera, Vector3 } from "three";
import type { Point } from "../src/protocol";

/** A `wayworld view` of the test's own, and its page. */
export class Viewer {
  url = "";
  /** The console's errors, which fail the test. */
  readonly errors: string[] = [];
  private server?: ChildProcess;

  constructor(readonly page: Page) {
    page.on("console", (message) => message.type() === "error" && this.errors.push(message.text()));
    page.on("pageerror", (error) => this.errors.push(error.message));
    page.on("request", (request) => {
      const isOurs = new URL(request.url()).origin === new URL(this.url).origin;
      if (!isOurs) this.errors.push(`fetched ${request.url()}`);
    });
  }

  async serve(...options: string[]) {
    const command = process.env.WAYWORLD_COMMAND ?? "wayworld";
    const server = spawn(command, ["view", "--json", "--port", "0", ...options], {
      stdio: ["ignore", "pipe", "inherit"],
    });
    this.server = server;
    const [line] = (await once(createInterface(server.stdout), "line")) as [string];
    const answer = JSON.parse(line) as { url: string; error?: string };
    expect(answer.error).toBeUndefined();
    this.url = answer.url;
  }

  async stop() {
    if (this.server?.kill()) await once(this.server, "exit");
    this.server = undefined;
  }

  async open(suffix: string) {
    await this.page.goto(this.url + suffix);
    await this.settle();
  }

  /** Waits until all that the camera sees has come. */
  async settle() {
    await this.waitTicks(8);
    await expect
      .poll(
        async () =>
          (await this.figure("Chunks in view")) > 0 && (await this.figure("Still to come")) === 0,
      )
      .toBe(true);
  }

  async waitTicks(count: number) {
    const start = await this.figure("Ticks");
    await expect.poll(() => this.figure("Ticks")).toBeGreaterThan(start + count);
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
    return Number(await this.page.locator(`#route-${kind} td`).nth(1).textContent());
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
  async countPixels(
    point: Point,
    side: number,
    passes: (red: number, green: number, blue: number) => boolean,
  ) {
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
  private onScreen(point: Point): [number, number] {
    const [x, y, z, yaw, pitch, distance] = new URL(this.page.url()).hash
      .slice(1)
      .split(",")
      .map(Number);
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

export const test = base.extend<{ viewer: Viewer }>({
  viewer: async ({ page }, use) => {
    const viewer = new Viewer(page);
    await use(viewer);
    await page.close();
    await viewer.stop();
    expect(viewer.errors).toEqual([]);
  },
});
