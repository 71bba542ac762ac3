"""Writers of level files, and small levels that suit the command lines of 0.1's manual."""

import json
import struct
import zlib
from collections.abc import Mapping

Point = tuple[float, float, float]
Voxel = tuple[int, int, int]


def vox(voxels: Mapping[Voxel, int]) -> bytes:
    """Give a MagicaVoxel scene of voxels with their entries in its default palette. Z is up."""

    def chunk(kind: bytes, body: bytes, children: bytes = b"") -> bytes:
        return kind + struct.pack("<II", len(body), len(children)) + body + children

    size = [max(axis) + 1 for axis in zip(*voxels, strict=True)]
    filled = b"".join(bytes([*voxel, color]) for voxel, color in voxels.items())
    model = chunk(b"SIZE", struct.pack("<III", *size))
    model += chunk(b"XYZI", struct.pack("<I", len(voxels)) + filled)
    return b"VOX " + struct.pack("<I", 150) + chunk(b"MAIN", b"", model)


def png(rows: list[bytes], *, is_rgb: bool = False) -> bytes:
    """Give a picture with a byte for each grey pixel, or three for each coloured one."""

    def chunk(kind: bytes, body: bytes) -> bytes:
        checksum = zlib.crc32(kind + body)
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", checksum)

    width, color_type = (len(rows[0]) // 3, 2) if is_rgb else (len(rows[0]), 0)
    head = chunk(b"IHDR", struct.pack(">IIBBBBB", width, len(rows), 8, color_type, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress(b"".join(b"\0" + row for row in rows)))
    return b"\x89PNG\r\n\x1a\n" + head + pixels + chunk(b"IEND", b"")


def plain_vox(side: int) -> bytes:
    """Give a MagicaVoxel scene of one flat square."""
    return vox({(x, y, 0): 1 for x in range(side) for y in range(side)})


def valley_png(side: int) -> bytes:
    """Give a grey heightmap that rises gently from its middle to two edges."""
    return png([bytes(abs(x - side // 2) // 8 for x in range(side))] * side)


def ramp() -> list[Point]:
    """Give the corners of upward triangles, in metres, through (2, 0, 3) and (40, 6.5, 12)."""
    low, high = -2 * 6.5 / 38, 42 * 6.5 / 38
    a, b, c, d = (0, low, 0), (0, low, 15), (44, high, 15), (44, high, 0)
    return [a, b, c, a, c, d]


def obj(corners: list[Point]) -> bytes:
    """Give an OBJ file with a triangle for every three corners."""
    vertices = [f"v {x} {y} {z}\n" for x, y, z in corners]
    faces = [f"f {at + 1} {at + 2} {at + 3}\n" for at in range(0, len(corners), 3)]
    return "".join(vertices + faces).encode()


def glb(corners: list[Point]) -> bytes:
    """Give a binary glTF file with a triangle for every three corners."""
    data = b"".join(struct.pack("<fff", *corner) for corner in corners)
    axes = list(zip(*struct.iter_unpack("<fff", data), strict=True))
    bounds = {"min": [min(axis) for axis in axes], "max": [max(axis) for axis in axes]}
    positions = {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": len(corners)}
    document = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [positions | bounds],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [{"byteLength": len(data)}],
    }
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I", len(text)) + b"JSON" + text
    chunks += struct.pack("<I", len(data)) + b"BIN\0" + data
    return b"glTF" + struct.pack("<II", 2, 12 + len(chunks)) + chunks
