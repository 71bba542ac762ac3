"""Writes the importer's table of Minecraft's collision shapes from PrismarineJS minecraft-data.

    npm install minecraft-data
    python tools/minecraft_shapes.py node_modules/minecraft-data 26.1 \\
        > crates/wayworld-import/src/anvil/shapes.json

A level has one column for each block, so a shape is cut down to what a player in the middle of
that column meets: a solid between two heights, or else panels on some of its sides. A stair also
keeps which quarters of its halves are empty. A door or a gate that a player can open stops nobody.
"""

import itertools
import json
import math
import sys
from pathlib import Path
from typing import Any, NamedTuple

STEPS_PER_BLOCK = 16
# A player is 0.6 wide.
NEAR, FAR = 0.2, 0.8
# Blocks that the game has renamed since 1.13, by their present names.
FORMER_NAMES = {
    "short_grass": "grass",
    "dirt_path": "grass_path",
    "iron_chain": "chain",
    "oak_sign": "sign",
    "oak_wall_sign": "wall_sign",
}
CREDIT = (
    "Made by tools/minecraft_shapes.py from minecraft-data {package} (Java Edition {game}), by the "
    "PrismarineJS contributors, under the MIT licence: https://github.com/PrismarineJS/minecraft-data"
)

# The least X, Y and Z, and then the greatest, in blocks.
Box = list[float]


class Shape(NamedTuple):
    """As `Shape` in the importer."""

    bottom: int
    top: int
    panels: int
    is_opaque: bool
    empty_quarters: tuple[int, ...] = (0, 0)


def meets(box: Box, x: tuple[float, float], z: tuple[float, float]) -> bool:
    return box[0] < x[1] and x[0] < box[3] and box[2] < z[1] and z[0] < box[5]


def empty_quarters(boxes: list[Box]) -> tuple[int, ...]:
    """For the lower and the upper half of a shape that is made of eighths of a block, a bit for
    each quarter that is empty, with X varying fastest. A half with nothing in it has none."""
    if any(value not in (0, 0.5, 1) for box in boxes for value in box):
        return (0, 0)
    halves = [(0.0, 0.5), (0.5, 1.0)]

    def bits(y: tuple[float, float]) -> int:
        own = [box for box in boxes if box[1] < y[1] and y[0] < box[4]]
        quarters = [any(meets(box, x, z) for box in own) for z in halves for x in halves]
        return sum(1 << bit for bit, is_filled in enumerate(quarters) if own and not is_filled)

    return tuple(bits(y) for y in halves)


def cut_down(boxes: list[Box], is_transparent: bool) -> Shape:
    middle, before, after = (NEAR, FAR), (0.0, NEAR), (FAR, 1.0)
    ways_out = [(before, middle), (after, middle), (middle, before), (middle, after)]
    at_sides = [[box for box in boxes if meets(box, x, z)] for x, z in ways_out]
    in_middle = [box for box in boxes if meets(box, middle, middle)]
    met = in_middle + [box for side in at_sides for box in side]
    if not met:
        return Shape(0, 0, 0, False)
    return Shape(
        bottom=max(0, math.floor(min(box[1] for box in met) * STEPS_PER_BLOCK)),
        top=math.ceil(max(box[4] for box in met) * STEPS_PER_BLOCK),
        panels=0 if in_middle else sum(1 << bit for bit, side in enumerate(at_sides) if side),
        is_opaque=boxes == [[0, 0, 0, 1, 1, 1]] and not is_transparent,
        empty_quarters=empty_quarters(boxes),
    )


def opens_by_hand(name: str) -> bool:
    return name.endswith(("_door", "_fence_gate")) and name != "iron_door"


def family(block: dict[str, Any], collisions: dict[str, Any]) -> dict[str, Any]:
    """A block's default state, and its shape by the values of the properties that change it."""
    keys = [state["name"] for state in block["states"]]
    # States are numbered with the last property varying fastest, and true before false.
    values = [state.get("values", ["true", "false"]) for state in block["states"]]
    states = list(itertools.product(*values))
    ids = collisions["blocks"][block["name"]]
    ids = ids if isinstance(ids, list) else [ids] * len(states)
    boxes = [collisions["shapes"][str(shape_id)] for shape_id in ids]
    if opens_by_hand(block["name"]):
        boxes = [[]] * len(states)
    shapes = [cut_down(own, block["transparent"]) for own in boxes]

    def keyed(kept: list[int]) -> set[tuple[str, Shape]]:
        names = (",".join(state[at] for at in kept) for state in states)
        return set(zip(names, shapes, strict=True))

    kept = list(range(len(keys)))
    for dropped in range(len(keys)):
        fewer = [at for at in kept if at != dropped]
        if len(dict(keyed(fewer))) == len(keyed(fewer)):
            kept = fewer
    default = states[block["defaultState"] - block["minStateId"]]
    return {
        "defaults": dict(zip(keys, default, strict=True)),
        "keys": [keys[at] for at in kept],
        "shapes": dict(sorted(keyed(kept))),
    }


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    package, game = Path(sys.argv[1]), sys.argv[2]
    data = package / "minecraft-data" / "data"
    folders = json.loads((data / "dataPaths.json").read_bytes())["pc"][game]
    blocks, collisions = (
        json.loads((data / folders[name] / f"{name}.json").read_bytes())
        for name in ("blocks", "blockCollisionShapes")
    )
    families: dict[str, list[str]] = {}
    for block in blocks:
        names = families.setdefault(json.dumps(family(block, collisions)), [])
        names += filter(None, [block["name"], FORMER_NAMES.get(block["name"])])
    compact = (",", ":")
    lines = [
        json.dumps({"blocks": " ".join(names)} | json.loads(shared), separators=compact)
        for shared, names in families.items()
    ]
    version = json.loads((package / "package.json").read_bytes())["version"]
    credit = json.dumps(CREDIT.format(package=version, game=game))
    print(f'{{"credit":{credit},"families":[', ",\n".join(lines), "]}", sep="\n")


if __name__ == "__main__":
    main()
