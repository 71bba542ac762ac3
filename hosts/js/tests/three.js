import assert from "node:assert/strict";
import { test } from "node:test";
import * as THREE from "three";
import { memoryUse } from "wayworld";
import { bake, levelOf, PathHelper, SurfaceHelper } from "wayworld/three";
import { fails } from "./harness.js";

/** @typedef {import("wayworld").World} World */

const floor = (side = 12) =>
  new THREE.Mesh(new THREE.PlaneGeometry(side, side).rotateX(-Math.PI / 2));
/** @type {(...objects: THREE.Object3D[]) => THREE.Group} */
const onFloor = (...objects) => new THREE.Group().add(floor(), ...objects);
/** @type {(x: number, z?: number) => THREE.Matrix4} */
const at = (x, z = 0) => new THREE.Matrix4().makeTranslation(x, 0, z);

/** A box that is sunk into the floor, and tall enough to stand in if it were hollow. */
const block = () => new THREE.BoxGeometry(2, 4, 2).translate(0, 1.5, 0);

/** @type {<T extends THREE.Object3D>(name: string, object: T) => T} */
function named(name, object) {
  object.name = name;
  return object;
}

/**
 * The heights of the walkable surface over a point, to a tenth.
 * @type {(world: World, x: number, z: number) => number[]}
 */
function floorsAt(world, x, z) {
  const geometry = new THREE.BufferGeometry();
  geometry.setAttribute("position", new THREE.BufferAttribute(world.surface(), 3));
  const ray = new THREE.Raycaster(new THREE.Vector3(x, 99, z), new THREE.Vector3(0, -1, 0));
  const hits = ray.intersectObject(new THREE.Mesh(geometry));
  return [...new Set(hits.map((hit) => Math.round(10 * hit.point.y) / 10 + 0))];
}

test("the transforms of all ancestors count, whether or not a frame has been drawn", () => {
  const [inner, outer] = [new THREE.Group().add(floor(2)), new THREE.Group()];
  inner.scale.x = 4;
  outer
    .add(inner)
    .rotateY(Math.PI / 2)
    .position.set(20, 3, 0);
  const world = bake(inner);
  assert.deepEqual([floorsAt(world, 20.1, 3), floorsAt(world, 23, 0.1)], [[3], []]);
});

test("a box is solid, indexed or not, interleaved, mirrored or hidden", () => {
  const interleaved = block();
  const { array } = interleaved.getAttribute("position");
  const padded = Float32Array.from({ length: (array.length / 3) * 4 }, (_, index) =>
    index % 4 ? array[index - 1 - Math.floor(index / 4)] : 99,
  );
  const buffer = new THREE.InterleavedBuffer(padded, 4);
  interleaved.setAttribute("position", new THREE.InterleavedBufferAttribute(buffer, 3, 1));
  const [mirrored, twice] = [0, 1].map(() => new THREE.Mesh(block()));
  mirrored.scale.x = -1;
  twice.scale.set(-1, 1, -1);
  const hidden = Object.assign(new THREE.Mesh(block()), { visible: false });
  const plain = [block(), block().toNonIndexed(), interleaved].map((it) => new THREE.Mesh(it));
  for (const mesh of [...plain, mirrored, twice, hidden])
    assert.deepEqual(floorsAt(bake(onFloor(mesh)), 0.1, 0.2), [3.5]);
});

test("a box that is drawn from the inside is a room", () => {
  const room = new THREE.Mesh(block(), new THREE.MeshBasicMaterial({ side: THREE.BackSide }));
  assert.deepEqual(floorsAt(bake(room), 0.1, 0.2), [3.5, -0.5]);
});

test("instances are where they are drawn, and those past the count or deleted are not", () => {
  const instanced = new THREE.InstancedMesh(block(), undefined, 3);
  const batched = new THREE.BatchedMesh(4, 100, 100);
  batched.addGeometry(new THREE.PlaneGeometry());
  const geometry = batched.addGeometry(block());
  [at(-3), at(0).scale(new THREE.Vector3(-1, 1, 1)), at(3)].forEach((matrix, index) => {
    instanced.setMatrixAt(index, matrix);
    batched.setMatrixAt(batched.addInstance(geometry), matrix);
  });
  instanced.count = 2;
  batched.deleteInstance(0);
  const world = bake(onFloor(instanced.translateZ(-3), batched.translateZ(3)));
  const row = (/** @type {number} */ z) => [-3, 0.1, 3].flatMap((x) => floorsAt(world, x, z));
  assert.deepEqual(row(-3.1), [3.5, 3.5, 0]);
  assert.deepEqual(row(3.1), [0, 3.5, 3.5]);
});

test("coarse levels of detail, characters, helpers and what is outside a draw range are left out", () => {
  const lod = new THREE.LOD().addLevel(floor(4).translateY(3)).addLevel(floor(4).translateY(6), 50);
  const undrawn = floor(4).translateY(9);
  undrawn.geometry.setDrawRange(0, 0);
  const path = new PathHelper(
    [
      [-3, 12, 0],
      [3, 12, 0],
    ],
    "red",
    4,
  );
  const scene = onFloor(lod, undrawn, path, new THREE.SkinnedMesh(block()), new THREE.Mesh());
  assert.deepEqual(floorsAt(bake(scene), 0.1, 0.2), [3, 0]);
});

test("the words of names mean what they do in a mesh file", () => {
  /** @type {(name: string) => string} */
  function meaning(name) {
    const level = levelOf(onFloor(named(name, new THREE.Group()).add(floor(2).translateY(3))));
    const palette = level.palette();
    return palette.materials().length > 3 ? palette.materialName(3) : "";
  }
  const meanings = {
    Floor_Mud_cost3: "cost3",
    "Road cost0.5.001": "road cost0.5",
    M_Water_01: "water",
    WaterTower: "",
    Window_Glass: "ground clear",
    Roof_NoWalk: "ground blocked",
    "roof-nowalk": "ground blocked",
    Casino_Walkway: "",
    LADDERS: "ground climbable",
    Ladder_Room_Wall_cost: "ground climbable",
    Costume2: "",
  };
  for (const [name, expected] of Object.entries(meanings))
    assert.equal(meaning(name), expected, name);
});

test("materials and user data count too, and user data goes first", () => {
  const tops = Array.from({ length: 6 }, (_, side) => {
    return new THREE.MeshBasicMaterial({ name: side === 2 ? "Tiles_blocked" : "Brick" });
  });
  const leaves = named("Leaves-NoCollision", new THREE.Group());
  const trunk = new THREE.Mesh(block()).translateX(3);
  trunk.userData.wayworld = { ignore: false };
  leaves.add(new THREE.Mesh(block()).translateX(-3), trunk);
  const world = bake(onFloor(new THREE.Mesh(block(), tops), leaves));
  assert.deepEqual(
    [-3, 0.1, 3].map((x) => floorsAt(world, x, 0.2)),
    [[0], [], [3.5]],
  );

  // As GLTFLoader leaves it.
  const loaded = Object.assign(floor(), {
    name: "Road_cost05",
    userData: { name: "Road cost0.5" },
  });
  assert.notEqual(levelOf(loaded).palette().kindNamed("road cost0.5"), undefined);
});

test("a door is one object with its children, but for its frame", () => {
  const leaf = () => new THREE.Mesh(new THREE.BoxGeometry(0.1, 2, 6).translate(0, 1, 0));
  const frame = named("Frame", floor(2).translateY(3));
  const door = named("FrontDoor_key_red", new THREE.Group());
  const world = bake(onFloor(door.add(leaf().translateZ(3), leaf().translateZ(-3), frame)));
  const outcome = (keys = 0n) => world.findPath([-4, 0, 3], [4, 0, -3], { keys }).outcome;
  assert.equal(world.doorState(world.doorNamed(door.name) ?? assert.fail()), "locked");
  assert.deepEqual([outcome(), outcome(world.keyNamed("red"))], ["unreachable", "found"]);
  assert.deepEqual(floorsAt(world, 0.1, 0.2), [3, 0]);
});

test("a body's other sizes stay a human's", () => {
  const world = bake(onFloor(floor(4).translateY(1.9)), { body: { radius: 1 } });
  assert.deepEqual([floorsAt(world, 0.1, 0.2), floorsAt(world, 5.5, 0.2)], [[1.9, 0], []]);
});

test("an error names the object, and nothing is left over", () => {
  const before = memoryUse().objects;
  const mistyped = Object.assign(floor(), { name: "Lawn", userData: { wayworld: { cots: 2 } } });
  fails("invalid", () => bake(mistyped), /the Mesh "Lawn": cots is not a key of Traits/);
  fails("invalid", () => bake(named("Bog_cost999", floor())), /the Mesh "Bog_cost999": /);
  fails("limit", () => bake(named("Lost", floor().translateX(NaN))), /the Mesh "Lost": /);
  fails("invalid", () => bake(new THREE.Scene()), /no solid triangles/);
  bake(floor()).dispose();
  assert(memoryUse().objects <= before);
});

test("the helpers follow an obstacle and a path", () => {
  const world = bake(floor());
  const [surface, path] = [new SurfaceHelper(world), new PathHelper()];
  const open = surface.geometry.getAttribute("position").count;
  world.addObstacle({ position: [0, 1, 0], boxSize: [2, 2, 2] });
  surface.update();
  assert(surface.geometry.getAttribute("position").count > open);

  path.update(world.findPath([-4, 0, 0.1], [4, 0, 0.1]).corners);
  const { min, max } = new THREE.Box3().setFromObject(path);
  assert(Math.abs(min.x + 4) < 0.1 && Math.abs(max.x - 4) < 0.1 && max.z > 1.3 && max.z < 1.8);
});
