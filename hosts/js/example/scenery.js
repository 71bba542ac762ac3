// An ordinary three.js scene in metres. Only its names say anything about walking.

import * as THREE from "three";

/** @typedef {[number, number, number]} Triple */

/** @type {(name: string, color: number, size: Triple, center: Triple) => THREE.Mesh<THREE.BoxGeometry, THREE.MeshLambertMaterial>} */
function box(name, color, size, center) {
  const mesh = new THREE.Mesh(
    new THREE.BoxGeometry(...size),
    new THREE.MeshLambertMaterial({ color }),
  );
  mesh.position.set(...center);
  return Object.assign(mesh, { name });
}

function makeGround() {
  const geometry = new THREE.PlaneGeometry(28, 18, 56, 36).rotateX(-Math.PI / 2);
  const points = geometry.getAttribute("position");
  for (let at = 0; at < points.count; at++) {
    const squared = (points.getX(at) + 8) ** 2 + (points.getZ(at) + 4) ** 2;
    points.setY(at, 1.4 * Math.exp(-squared / 6));
  }
  geometry.computeVertexNormals();
  return new THREE.Mesh(geometry, new THREE.MeshLambertMaterial({ color: 0xb8b0a0 }));
}

function makePillars() {
  const material = new THREE.MeshLambertMaterial({ color: 0xe8e0d0 });
  const pillars = new THREE.InstancedMesh(new THREE.CylinderGeometry(0.35, 0.35, 2.4), material, 6);
  for (let index = 0; index < pillars.count; index++) {
    const [x, z] = [3 + 3 * (index % 3), 4 + 3 * Math.floor(index / 3)];
    pillars.setMatrixAt(index, new THREE.Matrix4().makeTranslation(x, 1.2, z));
  }
  return Object.assign(pillars, { name: "Pillars_NoWalk" });
}

export function makeCourtyard() {
  const door = box("Door", 0xa05020, [0.2, 2, 2], [0, 1, 0]);
  Object.assign(door.material, { transparent: true, opacity: 0.3 });
  const wall = new THREE.Group().add(box("Wall_NoWalk", 0xd8d0c0, [0.5, 2, 8], [0, 1, 5]));
  const mirroredWall = wall.clone();
  mirroredWall.scale.z = -1;
  const stairs = Array.from({ length: 7 }, (_, step) => {
    const height = (step + 1) / 4;
    return box("Stair", 0xc8c0b0, [3, height, 0.5], [10.5, height / 2, -0.25 - step / 2]);
  });
  const courtyard = new THREE.Group().add(makeGround(), wall, mirroredWall, door, makePillars());
  courtyard.add(...stairs, box("Terrace", 0xc8c0b0, [10, 2, 5.5], [9, 1, -6.25]));
  courtyard.add(box("Water", 0x507880, [3.5, 0.1, 4], [-4.5, 0, 3.5]));
  return { courtyard, door };
}
