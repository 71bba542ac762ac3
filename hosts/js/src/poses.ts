import { offsetsPose, sizePose } from "./generated/layout.js";
import type { AgentId } from "./generated/types.js";
import * as m from "./memory.js";

/** Where agents are drawn. Its arrays are reused, and replaced only when they are too short. */
export class Poses {
  /** How many agents the arrays hold now. */
  count = 0;
  /** Each one's id. */
  agents = new BigUint64Array(0);
  /** Each one's index: a small number that no other living agent of its world has. */
  indices = new Uint32Array(0);
  /** Three numbers for each one's feet. */
  positions = new Float64Array(0);
  /** Three numbers for each one's velocity. For a driven agent, the one that it wants. */
  velocities = new Float64Array(0);
  /** In radians about +Y, as three.js's `rotation.y` is for a model that faces +Z. */
  headings = new Float32Array(0);
  /** 1 for each that is between two nodes. */
  moving = new Uint8Array(0);
  /** The ids again, since copying them as bigints would allocate. */
  #halves = new Uint32Array(0);

  /** The id in a row, as the other calls take it. */
  agent(row: number): AgentId {
    return this.agents[row] as AgentId;
  }

  /** @internal */
  fill(call: (items: number, capacity: number, count: number) => number): this {
    m.begin();
    let at = m.collect(sizePose, call);
    this.count = m.list.count;
    if (this.count > this.indices.length)
      this.#reserve(Math.max(this.count, 2 * this.indices.length));
    const { indices, positions, velocities, headings, moving, count } = this;
    const [view, halves] = [m.view, this.#halves];
    const { agent, position, velocity, heading, index, isMoving } = offsetsPose;
    for (let row = 0; row < count; row++, at += sizePose) {
      halves[2 * row] = view.getUint32(at + agent, true);
      halves[2 * row + 1] = view.getUint32(at + agent + 4, true);
      positions[3 * row] = view.getFloat64(at + position, true);
      positions[3 * row + 1] = view.getFloat64(at + position + 8, true);
      positions[3 * row + 2] = view.getFloat64(at + position + 16, true);
      velocities[3 * row] = view.getFloat64(at + velocity, true);
      velocities[3 * row + 1] = view.getFloat64(at + velocity + 8, true);
      velocities[3 * row + 2] = view.getFloat64(at + velocity + 16, true);
      headings[row] = view.getFloat32(at + heading, true);
      indices[row] = view.getUint32(at + index, true);
      moving[row] = view.getUint8(at + isMoving);
    }
    return this;
  }

  #reserve(room: number): void {
    this.agents = new BigUint64Array(room);
    this.#halves = new Uint32Array(this.agents.buffer);
    this.indices = new Uint32Array(room);
    this.positions = new Float64Array(3 * room);
    this.velocities = new Float64Array(3 * room);
    this.headings = new Float32Array(room);
    this.moving = new Uint8Array(room);
  }
}
