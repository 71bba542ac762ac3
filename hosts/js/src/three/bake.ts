import type { Object3D } from "three";
// Before the others: it must be the first of the classes that import each other.
import { Level } from "../level.js";
import { Builder } from "../builder.js";
import { WayworldError } from "../error.js";
import { Palette } from "../generated/palette.js";
import { Layers, Materials } from "../generated/types.js";
import type { Body, MeshSettings, WorldSettings } from "../generated/types.js";
import { checkKeys, code } from "../memory.js";
import type { World } from "../world.js";
import { about, nameOf, shapesOf, type Shape } from "./shapes.js";
import type { Traits } from "./traits.js";

/** How `bake` makes a world. */
export interface BakeOptions {
  /** How the body differs from a human in metres. */
  body?: Partial<Body>;
  /** The grid that triangles are baked on. */
  mesh?: MeshSettings;
  /** The world's settings. Here `allLoaded` is on by default. */
  world?: WorldSettings;
}

/**
 * Bakes the meshes under an object as they stand now, in world space, with their instances.
 *
 * Hidden meshes are baked, since colliders are often hidden. It leaves out skinned meshes, all but
 * the first level of a `LOD`, a `Sky`, Wayworld's helpers, and instances that only a shader places.
 * Words in the names of objects and materials count as in a level file, but Godot's and Unreal's
 * names for colliders don't.
 */
export function bake(object: Object3D, options: BakeOptions = {}): World {
  checkKeys("BakeOptions", options, ["body", "mesh", "world"]);
  const level = levelOf(object, options.mesh);
  let builder;
  try {
    builder = new Builder(level, { allLoaded: true, ...options.world });
    if (options.body) builder.addBody("default", options.body);
    return builder.build();
  } finally {
    builder?.dispose();
    level.dispose();
  }
}

/** The meshes that `bake` would read, as a level for a `Builder` of your own. */
export function levelOf(object: Object3D, settings?: MeshSettings): Level {
  object.updateWorldMatrix(true, true);
  const shapes = [...shapesOf(object)];
  const solids = shapes.filter((shape) => !shape.door);
  if (solids.length === 0)
    throw new WayworldError("invalid", "the object has no solid triangles to bake");

  const palette = new Palette();
  let level;
  try {
    const materials = solids.map(({ mesh, traits }) =>
      about(mesh, () => materialOf(traits, palette)),
    );
    level = Level.mesh(settings, palette);
    addSolids(level, solids, materials);
    addDoors(level, shapes);
    return level;
  } catch (error) {
    level?.dispose();
    throw error;
  } finally {
    palette.dispose();
  }
}

function addSolids(level: Level, solids: Shape[], materials: number[]): void {
  solids.forEach(({ mesh, positions }, index) =>
    about(mesh, () => level.addTriangles(positions, indicesFor(positions), materials[index])),
  );
}

function addDoors(level: Level, shapes: Shape[]): void {
  const doors = new Map<Object3D, Shape[]>();
  for (const shape of shapes) {
    if (!shape.door) continue;
    // Each instance of a mesh is a door of its own.
    if ("isInstancedMesh" in shape.door || "isBatchedMesh" in shape.door)
      addDoor(level, shape.door, [shape]);
    else doors.set(shape.door, [...(doors.get(shape.door) ?? []), shape]);
  }
  doors.forEach((parts, object) => addDoor(level, object, parts));
}

function addDoor(level: Level, object: Object3D, parts: Shape[]): void {
  const positions = parts.flatMap((part) => Array.from(part.positions));
  const { key, closed = Boolean(key) } = parts[0].traits;
  about(object, () =>
    level.addDoorTriangles(nameOf(object), positions, indicesFor(positions), key, closed),
  );
}

/** Kinds of terrain are named as those of a mesh file are: `water`, `cost3`, `road cost0.5`. */
function materialOf(traits: Traits, palette: Palette): number {
  const { layer = "ground", cost = 1, walkable = true, climbable = false } = traits;
  code(Object.keys(Layers), layer);
  const kindName = cost === 1 ? layer : `${layer} cost${cost}`.replace("ground ", "");
  const { opaque = layer !== "water" } = traits;
  const look = opaque === (layer !== "water") ? "" : opaque ? " opaque" : " clear";
  const name = kindName + (walkable ? "" : " blocked") + (climbable ? " climbable" : "") + look;
  if (name === "ground") return Materials.ground;
  const kind = palette.kindNamed(kindName) ?? palette.addKind(kindName, Layers[layer], cost);
  const material = { kind, walkable, climbable, opaque };
  return palette.materialNamed(name) ?? palette.add(name, material);
}

function indicesFor(positions: ArrayLike<number>): Uint32Array {
  return new Uint32Array(positions.length / 3).map((_, index) => index);
}
