// Bakes a three.js scene, draws its walkable surface, and steers a crowd to where you click.

import * as THREE from "three";
import { init, Poses } from "wayworld/navigation";
import { bake, PathHelper, SurfaceHelper } from "wayworld/three";
import { makeCourtyard } from "./scenery.js";

const [TICK_MS, PEOPLE] = [50, 12];

await init();
const { courtyard, door } = makeCourtyard();
const world = bake(courtyard);
const doorId = world.doorNamed(door.name);
const people = Array.from({ length: PEOPLE }, (_, index) =>
  world.spawnAt([-11 + (index % 4), 0, 5 + Math.floor(index / 4)], undefined, 3),
);

const path = new PathHelper();
const figures = new THREE.InstancedMesh(
  new THREE.CapsuleGeometry(0.3, 1.1).translate(0, 0.85, 0),
  new THREE.MeshLambertMaterial({ color: 0xffc040 }),
  PEOPLE,
);
figures.frustumCulled = false;
const sun = new THREE.DirectionalLight(0xffffff, 2);
sun.position.set(-1, 3, 2);
const scene = new THREE.Scene().add(courtyard, figures, sun, new THREE.AmbientLight());
scene.add(new SurfaceHelper(world), path).background = new THREE.Color(0x30343c);

const renderer = new THREE.WebGLRenderer({ antialias: true });
document.body.append(renderer.domElement);
const camera = new THREE.PerspectiveCamera(40, 1, 1, 200);
camera.position.set(-6, 24, 22);
camera.lookAt(0, -1, 0);

function resize() {
  renderer.setSize(innerWidth, innerHeight);
  camera.aspect = innerWidth / innerHeight;
  camera.updateProjectionMatrix();
}

/** @param {MouseEvent} click */
function obey({ clientX, clientY }) {
  const ray = new THREE.Raycaster();
  const [x, y] = [(2 * clientX) / innerWidth - 1, 1 - (2 * clientY) / innerHeight];
  ray.setFromCamera(new THREE.Vector2(x, y), camera);
  const hit = ray.intersectObject(courtyard).at(0);
  if (hit?.object === door && doorId) {
    const wasOpen = world.doorState(doorId) === "open";
    world.setDoor(doorId, wasOpen ? "closed" : "open");
    door.material.opacity = wasOpen ? 1 : 0.3;
  } else if (hit) {
    const goal = hit.point.toArray();
    path.update(world.findPath(world.pose(people[0], 1).position, goal).corners);
    for (const person of people) world.goTo(person, goal, true);
  }
}

const [poses, matrix, output] = [
  new Poses(),
  new THREE.Matrix4(),
  document.querySelector("output"),
];
let ticked = 0;
resize();
addEventListener("resize", resize);
addEventListener("click", obey);
renderer.setAnimationLoop((now) => {
  // After a long frame, time is dropped instead of being caught up.
  for (ticked = Math.max(ticked, now - 20 * TICK_MS); ticked + TICK_MS <= now; ticked += TICK_MS)
    world.tick();
  const { count, positions } = world.poses((now - ticked) / TICK_MS, poses);
  for (let row = 0; row < count; row++) {
    matrix.makeTranslation(positions[3 * row], positions[3 * row + 1], positions[3 * row + 2]);
    figures.setMatrixAt(row, matrix);
  }
  figures.instanceMatrix.needsUpdate = true;
  const { agentsWalking, arrivals } = world.info();
  output?.replaceChildren(`${agentsWalking} walking, ${arrivals} arrivals`);
  renderer.render(scene, camera);
});
