// A map on a canvas, with agents that walk to a click and a gate that shuts.

import { Builder, init, Level, Poses } from "wayworld";

const ROWS = [
  "............#...........",
  "............#...........",
  "......##....#....####...",
  "......##....#....#..#...",
  "............#....####...",
  "........................",
  "............#...........",
  "............#...#.......",
  "....####....#...#.......",
  "............#...#####...",
  "............#...........",
  "............#...........",
];
/** @type {import("wayworld").Place} */
const GATE = [12, 0, 5];
const TILE_PIXELS = 32;
const TICK_MS = 50;
/** A hidden tab gets no frames, and must not make up for all of them at once. */
const LONGEST_FRAME_MS = 250;

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const output = /** @type {HTMLOutputElement} */ (document.querySelector("output"));
const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
canvas.width = ROWS[0].length * TILE_PIXELS;
canvas.height = ROWS.length * TILE_PIXELS;
context.scale(TILE_PIXELS, TILE_PIXELS);

await init();
const settings = { allLoaded: true, ticksPerSecond: 1000 / TICK_MS };
const world = new Builder(Level.fromRows(ROWS.join("\n")), settings).build();
const gate = world.addDoor([{ min: GATE, max: GATE }]);
const walkers = ROWS.map((_, row) => world.spawn({ place: [1, 0, row], speed: 6 }));
const poses = new Poses();
let isOpen = true;

canvas.addEventListener("click", ({ offsetX, offsetY }) => {
  const place = world.placeAt([offsetX / TILE_PIXELS, 0, offsetY / TILE_PIXELS]);
  if (place[0] === GATE[0] && place[2] === GATE[2]) {
    isOpen = !isOpen;
    world.setDoor(gate, isOpen ? "open" : "closed");
  } else {
    for (const walker of walkers) world.go(walker, place);
  }
});

function drawMap() {
  for (const [z, row] of ROWS.entries()) {
    for (let x = 0; x < row.length; x++) {
      context.fillStyle = row[x] === "#" ? "#445" : (x + z) % 2 ? "#e8e4d8" : "#e0dccf";
      context.fillRect(x, z, 1, 1);
    }
  }
  context.fillStyle = isOpen ? "#9c9" : "#a52";
  context.fillRect(GATE[0], GATE[2], 1, 1);
}

/** @param {number} fraction How far the frame is from one tick to the next. */
function drawAgents(fraction) {
  const { count, positions, headings } = world.poses(fraction, poses);
  for (let i = 0; i < count; i++) {
    const [x, z] = [positions[3 * i], positions[3 * i + 2]];
    // A heading is from +Z towards +X, and a canvas's angle from +X towards +Z.
    const facing = Math.PI / 2 - headings[i];
    context.fillStyle = world.agent(poses.agent(i)).status === "stuck" ? "#d33" : "#27c";
    context.beginPath();
    context.moveTo(x, z);
    context.arc(x, z, 0.4, facing + 0.4, facing - 0.4);
    context.fill();
  }
}

let lastFrameMs = performance.now();
let owedMs = 0;

/** @param {number} nowMs */
function frame(nowMs) {
  owedMs += Math.min(nowMs - lastFrameMs, LONGEST_FRAME_MS);
  lastFrameMs = nowMs;
  for (; owedMs >= TICK_MS; owedMs -= TICK_MS) world.tick();
  drawMap();
  drawAgents(owedMs / TICK_MS);
  const { agentsWalking, agentsStuck, arrivals } = world.info();
  output.value = `${agentsWalking} walking, ${agentsStuck} stuck, ${arrivals} arrivals`;
  requestAnimationFrame(frame);
}
requestAnimationFrame(frame);
