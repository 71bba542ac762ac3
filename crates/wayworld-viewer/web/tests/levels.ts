/** Small levels of each kind. */

import { crc32, deflateSync } from "node:zlib";
import type { Point } from "../src/protocol";

/** A mesh has five of the page's units in a metre. */
export const metres = (x: number, y: number, z: number): Point => [5 * x, 5 * y, 5 * z];

/**
 * An OBJ hall of 30 by 6 metres under a roof, with a dais 0.7 high at its west end. A wall across it
 * at x = 20 has a gap in the middle.
 */
export function hall(gap: number) {
  const boxes = [
    [0, -0.2, 0, 30, 0, 6],
    [0, 3, 0, 30, 3.2, 6],
    [2, 0, 1.5, 5, 0.7, 4.5],
    [19.9, 0, 0, 20.1, 3, 3 - gap / 2],
    [19.9, 0, 3 + gap / 2, 20.1, 3, 6],
  ];
  const sides = ["1 5 7 3", "2 4 8 6", "1 2 6 5", "3 7 8 4", "1 3 4 2", "5 6 8 7"];
  const lines = boxes.flatMap((ends, box) => {
    const corner = (bits: number) => [0, 1, 2].map((axis) => ends[axis + 3 * ((bits >> axis) & 1)]);
    const vertices = Array.from({ length: 8 }, (_, bits) => `v ${corner(bits).join(" ")}`);
    const faces = sides.map((side) => `f ${side.replace(/\d/g, (at) => String(+at + 8 * box))}`);
    return [...vertices, ...faces];
  });
  return lines.join("\n");
}

/** An RGB picture. */
export function png(width: number, height: number, pixel: (x: number, y: number) => number[]) {
  const word = (value: number) => Buffer.from(Uint32Array.of(value).buffer).reverse();
  const chunk = (name: string, content: Buffer) => {
    const named = Buffer.concat([Buffer.from(name), content]);
    return [word(content.length), named, word(crc32(named))];
  };
  const row = (y: number) => [0, ...Array.from({ length: width }, (_, x) => pixel(x, y)).flat()];
  const rows = Buffer.from(Array.from({ length: height }, (_, y) => row(y)).flat());
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    ...chunk("IHDR", Buffer.concat([word(width), word(height), Buffer.from([8, 2, 0, 0, 0])])),
    ...chunk("IDAT", deflateSync(rows)),
    ...chunk("IEND", Buffer.alloc(0)),
  ]);
}

/** A heightmap of 40 by 24 that rises to the east by a grey level for each column. */
export const beach = () => png(40, 24, (x) => [x, x, x]);

/** Two tiles of 8 pixels: a green one, and one whose left half is red and whose right half is blue. */
export const tileSheet = () =>
  png(16, 8, (x) => (x < 8 ? [40, 170, 40] : x < 12 ? [255, 0, 0] : [0, 0, 255]));

/** A Tiled map of 8 by 5 with those tiles. The second is at (1, 1), and mirrored at (1, 3). */
export function tiledMap(orientation: string, sheet: string) {
  const layer = (name: string, tile: (x: number, y: number) => number) => {
    const tiles = Array.from({ length: 40 }, (_, at) => tile(at % 8, Math.floor(at / 8)));
    return `<layer name="${name}" width="8" height="5"><data encoding="csv">${tiles.join()}</data></layer>`;
  };
  const mirrored = 2 ** 31 + 2;
  const door = `<objectgroup><object name="&lt;b id=bold>Gate" class="door" x="40" y="16" width="8" height="8">
    <properties><property name="key" value="brass"/><property name="state" value="locked"/></properties>
    </object></objectgroup>`;
  return `<map ${orientation} width="8" height="5" tilewidth="8" tileheight="8">
    <tileset firstgid="1" name="set" tilewidth="8" tileheight="8"><image source="${sheet}"/></tileset>
    ${layer("ground", (x, y) => (x === 1 && y === 1 ? 2 : x === 1 && y === 3 ? mirrored : 1))}
    ${layer("walls", (x, y) => +(x === 5 && y !== 2))}
    ${orientation.includes("hex") ? "" : door}
  </map>`;
}

/** A text map. */
export const rows = (width: number, height: number, isWall: (x: number, z: number) => boolean) =>
  Array.from({ length: height }, (_, z) =>
    Array.from({ length: width }, (_, x) => (isWall(x, z) ? "#" : ".")).join(""),
  ).join("\n");
