"""Writes the levels in `samples`, except the house, which `sample_house.py` exports."""

import itertools
import math
from pathlib import Path

from sample_levels import Voxel, png, vox

SAMPLES = Path(__file__).resolve().parent.parent / "samples"

VALLEY_WIDTH, VALLEY_DEPTH = 160, 96
RIDGE_X = 80
# The rows of each pass through the ridge: a footpath, a gorge and the road's.
PASSES = [range(20, 24), range(44, 50), range(72, 84)]
ROAD = [(0, 50), (30, 50), (58, 78), (102, 78), (130, 50), (160, 50)]
ROAD_WIDTH = 7

# Entries of MagicaVoxel's default palette.
GRASS, STONE, WOOD = 125, 248, 95


def valley_height(x: int, z: int) -> int:
    """Give a grey level, in tenths of a metre: low hills, and a ridge with cliffs for sides."""
    hills = 10 + 5 * math.sin(x / 13) + 5 * math.cos(z / 11)
    is_ridge = abs(x - RIDGE_X) < 5 + 2 * math.sin(z / 5) and not any(z in it for it in PASSES)
    return round(hills + (70 - 5 * abs(x - RIDGE_X) if is_ridge else 0))


def valley_surface(x: int, z: int) -> bytes:
    """Give red for the road, and green for grass."""
    point = complex(x + 0.5, z + 0.5)
    for start, end in itertools.pairwise(complex(*corner) for corner in ROAD):
        along = min(max(((point - start) / (end - start)).real, 0), 1)
        if abs(start + along * (end - start) - point) < ROAD_WIDTH / 2:
            return b"\xff\0\0"
    return b"\0\xff\0"


def castle() -> dict[Voxel, int]:
    """Give a curtain wall with a gate, four towers, and stairs from the yard to the wall's top."""
    voxels: dict[Voxel, int] = {}

    def fill(xs: range, ys: range, zs: range, color: int) -> None:
        voxels.update(dict.fromkeys(itertools.product(xs, ys, zs), color))

    fill(range(40), range(40), range(1), GRASS)
    for side in (range(8, 10), range(30, 32)):
        fill(side, range(8, 32), range(1, 6), STONE)
        fill(range(8, 32), side, range(1, 6), STONE)
    for xs, ys in itertools.product((range(7, 11), range(29, 33)), repeat=2):
        fill(xs, ys, range(1, 7), STONE)
    for stair in range(1, 6):
        fill(range(14 + stair, 15 + stair), range(28, 30), range(1, 1 + stair), WOOD)
    for gate in itertools.product(range(19, 22), range(8, 10), range(1, 4)):
        del voxels[gate]
    return voxels


def main() -> None:
    columns, rows = range(VALLEY_WIDTH), range(VALLEY_DEPTH)
    heights = [bytes(valley_height(x, z) for x in columns) for z in rows]
    surface = [b"".join(valley_surface(x, z) for x in columns) for z in rows]
    (SAMPLES / "valley.png").write_bytes(png(heights))
    (SAMPLES / "valley-roads.png").write_bytes(png(surface, is_rgb=True))
    (SAMPLES / "castle.vox").write_bytes(vox(castle()))


if __name__ == "__main__":
    main()
