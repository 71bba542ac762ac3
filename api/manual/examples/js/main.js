// Streams the pack beside this page, draws what the camera can see, and walks to where you click.

import * as THREE from "three";
import { MapControls } from "three/addons/controls/MapControls.js";
import { Builder, init, Level, Poses } from "wayworld";
import { Terrain } from "./terrain.js";

const TICK_MS = 50;

/** @type {(id: string, text: string) => void} */
const say = (id, text) => document.getElementById(id)?.replaceChildren(text);
addEventListener("error", (event) => say("sight", event.message));

await init();
const level = await Level.fetch("pack");
const world = new Builder(level, { tilesInFlight: 0 }).build();
const watcher = world.watchGround(64, 64);
/** @type {import("wayworld").AgentId | undefined} */
let hero;

const renderer = new THREE.WebGLRenderer({ antialias: true });
const camera = new THREE.PerspectiveCamera(55, 1, 0.5, 1000);
const controls = new MapControls(camera, document.body.appendChild(renderer.domElement));
const terrain = new Terrain(world, level.palette());
const figure = new THREE.Mesh(
  new THREE.CapsuleGeometry(0.6, 1.4).translate(0, 1.3, 0),
  new THREE.MeshLambertMaterial({ color: 0xffffff }),
);
const trail = new THREE.Group();
const marker = new THREE.Mesh(
  new THREE.BoxGeometry(0.7, 0.3, 0.7),
  new THREE.MeshBasicMaterial({ color: 0xff2060 }),
);
const sun = new THREE.DirectionalLight(0xffffff, 1.8);
sun.position.set(-1, 3, -2);
const scene = new THREE.Scene().add(terrain, figure, trail, sun, new THREE.AmbientLight());
scene.background = new THREE.Color(0xbcd8ee);
scene.fog = new THREE.Fog(scene.background, 110, 170);

function resize() {
  renderer.setSize(innerWidth, innerHeight);
  camera.aspect = innerWidth / innerHeight;
  camera.updateProjectionMatrix();
}

/** @param {import("wayworld").Vector} ground */
function begin(ground) {
  hero = world.spawn({ place: world.placeAt(ground), speed: 10 });
  camera.position.copy(controls.target.set(...ground)).add({ x: -32, y: 36, z: -32 });
  controls.update();
}

function tick() {
  if (hero !== undefined) {
    camera.updateMatrixWorld();
    const { elements } = camera.projectionMatrix.clone().multiply(camera.matrixWorldInverse);
    world.setCamera(watcher, {
      kind: "matrix",
      matrix: elements,
      depth: "minusOneToOne",
      radiusChunks: 10,
    });
  }
  world.tick();
  for (const event of world.events()) {
    if (event.kind === "groundFound") begin(event.position);
    else if (event.kind === "chunkChanged" || event.kind === "chunkUnloaded")
      terrain.forget(event.chunk);
    else if (event.kind === "arrived") say("route", `Arrived at ${event.place.join(", ")}`);
    else if (event.message) say("route", event.message);
  }
  const visible = world.visible(watcher);
  const { chunksLoaded, chunksMissing } = world.info();
  terrain.show(visible);
  say("sight", `${visible.length} of ${chunksLoaded} chunks in view, ${chunksMissing} to come`);
}

/** @param {MouseEvent} click */
function walk({ clientX, clientY }) {
  const ray = new THREE.Raycaster();
  ray.setFromCamera(
    new THREE.Vector2((2 * clientX) / innerWidth - 1, 1 - (2 * clientY) / innerHeight),
    camera,
  );
  const hit = ray.intersectObject(terrain).at(0);
  if (!hit || hero === undefined) return;
  const goal = { closest: world.placeAt(hit.point.toArray()) };
  const { outcome, cost, places } = world.findRoute({ from: world.agent(hero).place, goal });
  say(
    "route",
    outcome === "found"
      ? `A route of ${places.length / 3} nodes, costing ${cost.toFixed(1)}`
      : outcome,
  );
  trail.clear();
  for (let at = 0; at < places.length; at += 3) {
    marker.position.set(...world.position([places[at], places[at + 1], places[at + 2]]));
    trail.add(marker.clone());
  }
  if (outcome === "found") world.walk(hero, places);
  else world.go(hero, goal);
}

const [pressed, poses] = [new THREE.Vector2(), new Poses()];
let ticked = 0;
resize();
addEventListener("resize", resize);
addEventListener("pointerdown", ({ x, y }) => pressed.set(x, y));
addEventListener("click", (click) => {
  if (pressed.distanceTo(click) < 4) walk(click);
});
renderer.setAnimationLoop((now) => {
  // After a long frame, time is dropped instead of being caught up.
  for (ticked = Math.max(ticked, now - 4 * TICK_MS); ticked + TICK_MS <= now; ticked += TICK_MS)
    tick();
  if (world.poses((now - ticked) / TICK_MS, poses).count > 0)
    figure.position.fromArray(poses.positions);
  renderer.render(scene, camera);
});
