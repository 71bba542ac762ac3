import { Group, Vector3 } from "three";
import type { Frame, Link } from "../protocol";
import { Stroke } from "./lines";
import { uniforms } from "./materials";

const ARC_SEGMENTS = 10;

/** Jumps as arcs, ladders with rungs, and any other link as a flat arc. An arrow shows one way only. */
export class Links extends Group {
  private readonly strokes = {
    jump: new Stroke(0x10c860, 3),
    ladder: new Stroke(0xffc400, 3),
    other: new Stroke(0xe040fb, 3),
  };
  private added: Link[] = [];
  private baked: Link[] = [];
  /** The cut that the strokes were made for, unless the links have changed since. */
  private cut: number | null = null;

  constructor() {
    super();
    this.add(...Object.values(this.strokes));
  }

  apply({ fields: { links, bakedLinks } }: Frame) {
    [this.added, this.baked] = [links ?? this.added, bakedLinks ?? this.baked];
    if (links ?? bakedLinks) this.cut = null;
  }

  reset() {
    [this.added, this.baked, this.cut] = [[], [], null];
  }

  /** `size` is a body's height. */
  update(size: number) {
    const cut = uniforms.cut.value;
    if (this.cut === cut) return;
    this.cut = cut;
    const shown = [...this.added, ...this.baked].filter(
      ({ from, to }) => Math.min(from[1], to[1]) < cut,
    );
    for (const [kind, stroke] of Object.entries(this.strokes)) {
      const ends = shown.filter((link) => link.kind === kind).flatMap((link) => draw(link, size));
      stroke.setSegments(ends.flatMap((end) => end.toArray()));
    }
  }
}

/** Both ends of each segment of a link. */
function draw(link: Link, size: number) {
  const [from, to] = [link.from, link.to].map(([x, y, z]) => new Vector3(x, y + size / 20, z));
  const ahead = to.clone().sub(from).setY(0);
  const aside = new Vector3(ahead.z, 0, -ahead.x + 1e-6).setLength(size / 8);
  const [course, ends] = [[from], [] as Vector3[]];
  if (link.kind === "ladder") {
    const shaft = link.shaft ? new Vector3(...link.shaft) : from.y < to.y ? from : to;
    const [foot, head] = [from, to].map(({ y }) => shaft.clone().setY(y));
    const rungs = Math.min(Math.ceil((4 * foot.distanceTo(head)) / size), 64);
    for (let rung = 1; rung < rungs; rung++) {
      const middle = foot.clone().lerp(head, rung / rungs);
      ends.push(middle.clone().add(aside), middle.sub(aside));
    }
    course.push(foot, head, to);
  } else {
    const rise = Math.min(ahead.length() / 4, size) + Math.abs(to.y - from.y) / 2;
    for (let step = 1; step <= ARC_SEGMENTS; step++) {
      const part = step / ARC_SEGMENTS;
      const point = from.clone().lerp(to, part);
      course.push(point.setY(point.y + 4 * rise * part * (1 - part)));
    }
  }
  ends.push(...course.slice(1).flatMap((point, before) => [course[before], point]));
  if (!link.isTwoWay) {
    const back = course[course.length - 2].clone().sub(to);
    const base = back.setLength(size / 4).add(to);
    ends.push(to, base.clone().add(aside), to, base.sub(aside));
  }
  return ends;
}
