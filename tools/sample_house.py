"""Models the tutorial's house in Blender, and exports it as `samples/house.glb`.

    blender --background --python tools/sample_house.py

Without `--background`, Blender stays open on the house. Coordinates are Blender's: metres, Z up.
"""

from pathlib import Path

import bpy

Range = tuple[float, float]

COLORS = {
    "Grass": (0.16, 0.32, 0.08),
    "Leaves": (0.05, 0.2, 0.06),
    "Petals": (0.6, 0.2, 0.35),
    "Plaster": (0.8, 0.72, 0.58),
    "Boards": (0.45, 0.26, 0.12),
    "Timber": (0.16, 0.08, 0.04),
    "Stone": (0.4, 0.4, 0.38),
    "Paint": (0.02, 0.22, 0.26),
    "Brass": (0.8, 0.5, 0.05),
    "Cloth": (0.5, 0.06, 0.05),
}
DOOR_HEIGHT = 2.1
WALL_HEIGHT = 2.6
LOFT_HEIGHT = 2.8
STAIRS = 14


def box(name: str, material: str, x: Range, y: Range, z: Range) -> None:
    middle = [(low + high) / 2 for low, high in (x, y, z)]
    bpy.ops.mesh.primitive_cube_add(size=1, location=middle, calc_uvs=False)
    cube = bpy.context.object
    cube.name, cube.scale = name, [high - low for low, high in (x, y, z)]
    # Boxes of one material share a mesh, as linked duplicates do.
    if material not in bpy.data.meshes:
        cube.data.name = material
        cube.data.materials.append(bpy.data.materials.new(material))
        cube.data.materials[0].diffuse_color = (*COLORS[material], 1)
    cube.data = bpy.data.meshes[material]


def wall(x: Range, y: Range, bottom: float = 0) -> None:
    box("Wall", "Plaster", x, y, (bottom, WALL_HEIGHT))


def garden() -> None:
    box("Lawn", "Grass", (-3, 16), (-5, 10), (-0.3, -0.05))
    box("Path", "Stone", (2.9, 4.3), (-5, -0.1), (-0.05, -0.02))
    box("Flowers_cost5", "Petals", (6, 11), (-2.2, -0.1), (-0.05, 0.05))
    for x, y in [(-1.5, -3), (14.5, 7)]:
        box("Trunk", "Timber", (x - 0.2, x + 0.2), (y - 0.2, y + 0.2), (-0.05, 1.6))
        box("Crown_NoCollision", "Leaves", (x - 0.9, x + 0.9), (y - 0.9, y + 0.9), (1.6, 3.2))


def rooms() -> None:
    """A hall on the left, and on the right a kitchen with a study behind it. There is no roof."""
    box("Floor", "Boards", (-0.1, 12.1), (-0.1, 8.1), (-0.05, 0))
    wall((-0.1, 0.1), (0.1, 7.9))
    wall((-0.1, 12.1), (7.9, 8.1))
    for y, start, gap, end in [(0, -0.1, (3, 4.2), 12.1), (4, 7.1, (9, 10.2), 11.9)]:
        wall((start, gap[0]), (y - 0.1, y + 0.1))
        wall(gap, (y - 0.1, y + 0.1), DOOR_HEIGHT)
        wall((gap[1], end), (y - 0.1, y + 0.1))
    for x in (7, 12):
        wall((x - 0.1, x + 0.1), (0.1, 1.4))
        wall((x - 0.1, x + 0.1), (1.4, 2.6), DOOR_HEIGHT)
        wall((x - 0.1, x + 0.1), (2.6, 7.9))
    box("Door_Front", "Paint", (3, 4.2), (-0.03, 0.03), (0, DOOR_HEIGHT))
    box("Door_Back", "Paint", (11.97, 12.03), (1.4, 2.6), (0, DOOR_HEIGHT))
    box("Door_Study_key_brass", "Brass", (9, 10.2), (3.97, 4.03), (0, DOOR_HEIGHT))
    box("Table", "Timber", (3.2, 5), (3, 4), (0, 0.8))
    box("Counter", "Stone", (8, 11), (0.1, 0.7), (0, 0.9))
    box("Chest", "Timber", (10.5, 11.7), (7.1, 7.8), (0, 0.7))


def loft() -> None:
    for stair in range(STAIRS):
        front, top = 2 + 0.25 * stair, LOFT_HEIGHT * (stair + 1) / STAIRS
        box("Stair", "Boards", (0.1, 1.5), (front, front + 0.25), (0, top))
    box("Loft", "Boards", (0.1, 6.9), (5.5, 7.9), (WALL_HEIGHT, LOFT_HEIGHT))
    box("Railing", "Timber", (1.5, 6.9), (5.5, 5.56), (LOFT_HEIGHT, LOFT_HEIGHT + 0.9))
    box("Bed", "Cloth", (5.8, 6.9), (5.9, 7.9), (LOFT_HEIGHT, LOFT_HEIGHT + 0.55))


def main() -> None:
    bpy.ops.wm.read_homefile(use_empty=True)
    garden()
    rooms()
    loft()
    house = Path(__file__).resolve().parent.parent / "samples/house.glb"
    bpy.ops.export_scene.gltf(filepath=str(house), export_apply=True)


if __name__ == "__main__":
    main()
