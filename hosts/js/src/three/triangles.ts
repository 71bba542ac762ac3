// A mesh's triangles in world space, as three.js would draw them.

import { BackSide, Matrix4, Vector3 } from "three";
import type { BatchedMesh, InstancedMesh, Material, Mesh } from "three";

/** A run of a geometry's indices, or of its vertices if it has none. */
interface Range {
  start: number;
  count: number;
}

/** @internal */
export interface Piece {
  material: Material;
  /** Nine numbers for each triangle, whose corners run anticlockwise round its visible side. */
  positions: Float32Array;
}

/**
 * A piece for each material of each instance.
 * @internal
 */
export function* piecesOf(mesh: Mesh): Generator<Piece> {
  const { geometry, material: materials } = mesh;
  if (!geometry.hasAttribute("position")) return;
  const groups = Array.isArray(materials)
    ? geometry.groups.map((group) => ({ group, material: materials.at(group.materialIndex ?? 0) }))
    : [{ group: { start: 0, count: Infinity }, material: materials }];
  const count = (geometry.index ?? geometry.getAttribute("position")).count;
  for (const { group, material } of groups) {
    if (!material) continue;
    for (const { range, matrix } of instancesOf(mesh)) {
      const drawn = overlap(group, range, { start: 0, count });
      // A mirror turns a closed surface inside out, and so does drawing its back.
      const isReversed = matrix.determinant() < 0 !== (material.side === BackSide);
      yield { material, positions: cornersOf(mesh, drawn, matrix, isReversed) };
    }
  }
}

function* instancesOf(mesh: Mesh): Generator<{ range: Range; matrix: Matrix4 }> {
  const [range, matrix] = [mesh.geometry.drawRange, new Matrix4()];
  if ("isInstancedMesh" in mesh) {
    const instanced = mesh as InstancedMesh;
    for (let index = 0; index < instanced.count; index++) {
      instanced.getMatrixAt(index, matrix);
      yield { range, matrix: matrix.premultiply(mesh.matrixWorld) };
    }
  } else if ("isBatchedMesh" in mesh) {
    const batch = mesh as BatchedMesh;
    for (const id of instanceIds(batch)) {
      const own = batch.getGeometryRangeAt(batch.getGeometryIdAt(id));
      yield { range: own, matrix: batch.getMatrixAt(id, matrix).premultiply(mesh.matrixWorld) };
    }
  } else {
    yield { range, matrix: mesh.matrixWorld };
  }
}

function instanceIds(batch: BatchedMesh): number[] {
  const ids = [];
  for (let id = 0; id < batch.maxInstanceCount && ids.length < batch.instanceCount; id++) {
    try {
      batch.getGeometryIdAt(id);
      ids.push(id);
    } catch {
      // It has been deleted, which three.js tells in no other way.
    }
  }
  return ids;
}

function overlap(...ranges: Range[]): Range {
  const start = Math.max(...ranges.map((range) => range.start));
  const end = Math.min(...ranges.map((range) => range.start + range.count));
  return { start, count: Math.max(0, end - start) };
}

function cornersOf(mesh: Mesh, range: Range, matrix: Matrix4, isReversed: boolean): Float32Array {
  const [indices, count] = [mesh.geometry.index, range.count - (range.count % 3)];
  const [positions, point] = [new Float32Array(3 * count), new Vector3()];
  for (let corner = 0; corner < count; corner++) {
    const at = range.start + (isReversed ? count - 1 - corner : corner);
    mesh.getVertexPosition(indices ? indices.getX(at) : at, point);
    point.applyMatrix4(matrix).toArray(positions, 3 * corner);
  }
  return positions;
}
