// Finds the meshes under an object, and what their names and user data make of each.

import type { LOD, Mesh, Object3D } from "three";
import { WayworldError } from "../error.js";
import { checkKeys } from "../memory.js";
import { TRAIT_KEYS, traitsOfMaterial, traitsOfObject, type Traits } from "./traits.js";
import { piecesOf } from "./triangles.js";

/** @internal */
export interface Shape {
  mesh: Mesh;
  /** Nine numbers for each triangle. */
  positions: Float32Array;
  traits: Traits;
  /** The outermost object of the door that it is part of. */
  door?: Object3D;
}

/** What an object's ancestors say. User data goes before any name, so the two are kept apart. */
interface Inherited {
  named: Traits;
  stated: Traits;
  door?: Object3D;
}

/** @internal */
export function* shapesOf(
  object: Object3D,
  outer: Inherited = { named: {}, stated: {} },
): Generator<Shape> {
  const named = { ...outer.named, ...traitsOfObject(nameOf(object)) };
  const stated = { ...outer.stated, ...statedTraits(object) };
  const door = (stated.door ?? named.door) ? (outer.door ?? object) : undefined;
  if (isScenery(object) && !(stated.ignore ?? named.ignore)) {
    for (const { material, positions } of piecesOf(object)) {
      const ofMaterial = traitsOfMaterial(material.name);
      // A material is shared, so it neither makes a door of a wall nor the other way round.
      const traits = { ...named, ...ofMaterial, door: named.door ?? ofMaterial.door, ...stated };
      if (traits.ignore || positions.length === 0) continue;
      yield { mesh: object, positions, traits, door: traits.door ? (door ?? object) : undefined };
    }
  }
  const coarse = "isLOD" in object ? (object as LOD).levels.slice(1) : [];
  for (const child of object.children) {
    if (!coarse.some((level) => level.object === child))
      yield* shapesOf(child, { named, stated, door });
  }
}

/**
 * GLTFLoader drops the dots from `name`, which would make `cost0.5` a cost of 5.
 * @internal
 */
export function nameOf({ name, userData }: Object3D): string {
  const original: unknown = userData.name;
  const bare = (text: string) => text.replace(/[\s_[\].:/]/g, "");
  return typeof original === "string" && bare(name).startsWith(bare(original)) ? original : name;
}

/**
 * Runs a call, and names the object in any error of it.
 * @internal
 */
export function about<T>(object: Object3D, call: () => T): T {
  try {
    return call();
  } catch (error) {
    if (!(error instanceof WayworldError)) throw error;
    const name = nameOf(object) ? `"${nameOf(object)}"` : `with the id ${object.id}`;
    throw new WayworldError(error.status, `the ${object.type} ${name}: ${error.message}`);
  }
}

function statedTraits(object: Object3D): Traits {
  const stated: unknown = object.userData.wayworld ?? {};
  about(object, () => checkKeys("Traits", stated, TRAIT_KEYS));
  return stated as Traits;
}

/** Skinned meshes move. Skies, wide lines and instanced geometries are placed by their shaders. */
function isScenery(object: Object3D): object is Mesh {
  const isOther = ["isSkinnedMesh", "isSky", "isSkyMesh"].some((mark) => mark in object);
  const isMesh = "isMesh" in object && !isOther;
  return isMesh && !("isInstancedBufferGeometry" in (object as Mesh).geometry);
}
