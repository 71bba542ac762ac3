// The navigation module and the three.js helper in the page, and the whole module in a worker.

import { Mesh, PlaneGeometry } from "three";
import { init } from "wayworld/navigation";
import { bake } from "wayworld/three";

/** @param {unknown} text */
const say = (text) => document.body.append(`${String(text)}. `);

new Worker(new URL("./worker.js", import.meta.url), { type: "module" }).onmessage = ({ data }) =>
  say(data);
init().then(() => {
  const world = bake(new Mesh(new PlaneGeometry(10, 10).rotateX(-Math.PI / 2)));
  say(`A path of ${world.findPath([0, 0, 0], [3, 0, 4]).length.toFixed(1)}`);
}, say);
