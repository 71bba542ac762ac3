/** A `.vox` level: a yard split by a wall with two gaps, over a sealed cave with a purple floor. */

export const SURFACE = 50;
const SIDE = 64;
const COLORS = {
  grass: [110, 160, 90],
  rock: [140, 140, 140],
  wall: [225, 220, 205],
  crystal: [200, 30, 230],
};

function material(x: number, y: number, z: number): keyof typeof COLORS | null {
  const isGap = [40, 41, 58, 59].includes(x);
  const isOverCave = x >= 17 && x < 31 && z >= 33 && z < 47;
  if (y >= SURFACE) return z === 28 && !isGap ? "wall" : null;
  if (isOverCave && y < SURFACE - 2) return y < 20 ? "crystal" : null;
  return y === SURFACE - 1 ? "grass" : "rock";
}

export function yard() {
  const voxels: number[] = [];
  for (let at = 0; at < SIDE * SIDE * (SURFACE + 3); at++) {
    const [x, z, y] = [at % SIDE, Math.floor(at / SIDE) % SIDE, Math.floor(at / SIDE / SIDE)];
    const name = material(x, y, z);
    // The format has Z up.
    if (name) voxels.push(x, SIDE - 1 - z, y, 1 + Object.keys(COLORS).indexOf(name));
  }
  const palette = Buffer.alloc(1024, 255);
  Object.values(COLORS).forEach((color, i) => palette.set(color, 4 * i));
  const children = Buffer.concat([
    chunk("SIZE", ints(SIDE, SIDE, SURFACE + 3)),
    chunk("XYZI", Buffer.concat([ints(voxels.length / 4), Buffer.from(voxels)])),
    chunk("RGBA", palette),
  ]);
  return Buffer.concat([
    Buffer.from("VOX "),
    ints(150),
    Buffer.from("MAIN"),
    ints(0, children.length),
    children,
  ]);
}

function ints(...values: number[]) {
  return Buffer.from(Int32Array.from(values).buffer);
}

function chunk(id: string, content: Buffer) {
  return Buffer.concat([Buffer.from(id), ints(content.length, 0), content]);
}
