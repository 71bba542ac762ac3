import {
  BoxGeometry,
  BufferAttribute,
  type BufferGeometry,
  Color,
  ConeGeometry,
  CylinderGeometry,
  IcosahedronGeometry,
  SRGBColorSpace,
} from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import type { Point, PropKind } from "../protocol";

const BARK = new Color(0x684e38);
const UNKNOWN_BOUNDS: [Point, Point] = [
  [-0.5, 0, -0.5],
  [0.5, 1, 0.5],
];

/** A simple shape that fills a prop's bounds, by its entry's `shape` and `color`. */
export function standIn({ shape, color, bounds }: PropKind) {
  const [min, max] = bounds ?? UNKNOWN_BOUNDS;
  const tint = new Color().setRGB(...(color ?? [0.7, 0.6, 0.7]), SRGBColorSpace);
  return mergeGeometries(parts(shape, tint))
    .translate(0.5, 0, 0.5)
    .scale(max[0] - min[0], max[1] - min[1], max[2] - min[2])
    .translate(...min);
}

/** Within a unit cube that stands on the origin. */
function parts(shape: string, color: Color) {
  const shade = (factor: number) => color.clone().multiplyScalar(factor);
  const trunk = () =>
    paint(new CylinderGeometry(0.05, 0.08, 0.6, 5, 1, true).translate(0, 0.2, 0), BARK);
  const blob = (radius: number, at: Point, light: number, squash = 0.75) =>
    paint(
      new IcosahedronGeometry(radius)
        .rotateY(at[1] * 9)
        .scale(1, squash, 1)
        .translate(...at),
      shade(light),
    );
  const tier = (radius: number, y: number, light: number) =>
    paint(new ConeGeometry(radius, 0.42, 7).rotateY(y * 7).translate(0, y, 0), shade(light));
  const plank = (size: Point, x: number, y: number) =>
    paint(new BoxGeometry(...size).translate(x, y, 0), color);
  switch (shape) {
    case "broadleaf":
      return [
        trunk(),
        blob(0.46, [0, 0.7, 0], 1.25),
        blob(0.32, [0.23, 0.5, 0.1], 1),
        blob(0.3, [-0.22, 0.53, -0.14], 1.1),
      ];
    case "conifer":
      return [trunk(), tier(0.5, 0.36, 1), tier(0.39, 0.58, 1.15), tier(0.26, 0.79, 1.3)];
    case "bush":
    case "rock":
      return [blob(0.58, [0, 0.35, 0], 1, 1.2)];
    case "rail":
      return [plank([1, 0.18, 1], 0, 0.4), plank([1, 0.18, 1], 0, 0.9)];
    case "gate":
      return [
        plank([0.06, 0.9, 1], -0.47, 0.45),
        plank([0.06, 0.9, 1], 0.47, 0.45),
        plank([1, 0.1, 1], 0, 0.95),
      ];
    default:
      return [plank([1, 1, 1], 0, 0.5)];
  }
}

function paint(shape: BufferGeometry, color: Color) {
  const loose = shape.index ? shape.toNonIndexed() : shape;
  const channels = color.toArray();
  const colors = Float32Array.from(
    { length: loose.attributes.position.count * 3 },
    (_, i) => channels[i % 3],
  );
  return loose.setAttribute("color", new BufferAttribute(colors, 3));
}
