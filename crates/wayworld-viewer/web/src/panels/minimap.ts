import { element } from "../dom";
import type { Flat, Frame, Hello, Region } from "../protocol";
import { AGENT_FLOATS, type Agents } from "../scene/agents";
import type { Rig } from "../scene/rig";

const STATES = { loaded: "#4fc48a", loading: "#ffb23e", leaving: "#e5685c", away: "#5b677a" };
/** Tiles are drawn onto sheets of this many columns a side. The oldest sheets are forgotten. */
const SHEET = 256;
const MAX_SHEETS = 320;

/** The land from above, as far as it has been seen, with the state of each region. */
export class Minimap {
  /** Voxels across, and the point in the middle. */
  private span = 640;
  private middle: Flat = [0, 0];
  private readonly canvas = element("map", HTMLCanvasElement);
  private readonly pen = penOf(this.canvas);
  private readonly sheets = new Map<string, { corner: Flat; pen: CanvasRenderingContext2D }>();
  private regions: Region[] = [];

  constructor(
    private readonly rig: Rig,
    jump: (to: Flat) => void,
  ) {
    this.canvas.onclick = ({ offsetX, offsetY }) => {
      const away = (pixels: number) => (pixels / this.canvas.clientWidth - 0.5) * this.span;
      jump([this.middle[0] + away(offsetX), this.middle[1] + away(offsetY)]);
    };
  }

  reset() {
    this.sheets.clear();
    this.regions = [];
  }

  apply(frame: Frame) {
    this.regions = frame.fields.regions ?? this.regions;
    for (const {
      corner: [x, z],
      tops,
    } of frame.fields.tiles ?? []) {
      const corner: Flat = [Math.floor(x / SHEET) * SHEET, Math.floor(z / SHEET) * SHEET];
      const pen =
        this.sheets.get(corner.join())?.pen ??
        penOf(Object.assign(document.createElement("canvas"), { width: SHEET, height: SHEET }));
      pen.putImageData(shaded(frame.bytes(tops)), x - corner[0], z - corner[1]);
      this.sheets.delete(corner.join());
      this.sheets.set(corner.join(), { corner, pen });
    }
    for (const key of [...this.sheets.keys()].slice(0, -MAX_SHEETS)) this.sheets.delete(key);
  }

  /** Shows the whole level if that is no larger than the land in `reach` of the camera. */
  draw({ rows, hero }: Agents, { level, rowSpacing }: Hello, reach: number) {
    const [{ pen }, { width }, { focus, yaw }] = [this, this.canvas, this.rig];
    const { min, max } = level;
    const side = 1.15 * (1 + Math.max(max[0] - min[0], max[2] - min[2]));
    const fits = level.isWhole && side <= 2.8 * reach;
    this.span = fits ? side : 2.8 * reach;
    this.middle = fits ? [(min[0] + max[0]) / 2, (min[2] + max[2]) / 2] : [focus.x, focus.z];
    const pixel = this.span / width;
    pen.resetTransform();
    pen.clearRect(0, 0, width, width);
    pen.setTransform(
      1 / pixel,
      0,
      0,
      1 / pixel,
      width / 2 - this.middle[0] / pixel,
      width / 2 - this.middle[1] / pixel,
    );
    pen.imageSmoothingEnabled = pixel > 1;
    this.traceRegions(0, (color, ...rectangle) => {
      pen.fillStyle = `${color}30`;
      pen.fillRect(...rectangle);
    });
    for (const { pen: sheet, corner } of this.sheets.values())
      pen.drawImage(sheet.canvas, corner[0], corner[1] * rowSpacing, SHEET, SHEET * rowSpacing);
    pen.lineWidth = 2 * pixel;
    this.traceRegions(1.5 * pixel, (color, ...rectangle) => {
      pen.strokeStyle = color;
      pen.strokeRect(...rectangle);
    });
    const dot = (x: number, z: number, pixels: number) =>
      pen.fillRect(
        x - (pixels * pixel) / 2,
        z - (pixels * pixel) / 2,
        pixels * pixel,
        pixels * pixel,
      );
    pen.fillStyle = "#3535b8";
    for (let at = 0; at < rows.length; at += AGENT_FLOATS) dot(rows[at + 1], rows[at + 3], 2.5);
    pen.fillStyle = "#ffa51e";
    if (hero) dot(hero.x, hero.z, 9);

    const facing = -Math.PI / 2 - yaw;
    pen.beginPath();
    pen.moveTo(focus.x, focus.z);
    pen.arc(focus.x, focus.z, 44 * pixel, facing - 0.6, facing + 0.6);
    pen.closePath();
    [pen.fillStyle, pen.strokeStyle] = ["#ffffff50", "#ffffff"];
    pen.fill();
    pen.stroke();
  }

  private traceRegions(
    inset: number,
    draw: (color: string, ...rectangle: [number, number, number, number]) => void,
  ) {
    for (const { min, max, state } of this.regions) {
      draw(
        STATES[state],
        min[0] + inset,
        min[1] + inset,
        max[0] - min[0] - 2 * inset,
        max[1] - min[1] - 2 * inset,
      );
    }
  }
}

function penOf(canvas: HTMLCanvasElement) {
  // Drawn on the CPU, these never wait for the scene.
  const pen = canvas.getContext("2d", { willReadFrequently: true });
  if (!pen) throw new Error("this browser has no 2D canvas");
  return pen;
}

/** A tile lit from the north-west. Each column is a colour and a height that wraps at 255. */
function shaded(tops: Uint8Array) {
  const side = Math.sqrt(tops.length / 4);
  const image = new ImageData(side, side);
  for (let at = 0; at < tops.length; at += 4) {
    const behind = at - (at % (4 * side) ? 4 : 0) - (at >= 4 * side ? 4 * side : 0);
    const rise = ((tops[at + 3] - tops[behind + 3] + 382) % 255) - 127;
    const light = 1 + 0.1 * Math.max(-3, Math.min(rise, 2));
    image.data.set(
      [tops[at] * light, tops[at + 1] * light, tops[at + 2] * light, tops[at + 3] && 255],
      at,
    );
  }
  return image;
}
