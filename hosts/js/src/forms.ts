// What has another form in JavaScript than in C.

import { WayworldError } from "./error.js";
import type { Place, RawGoal, RawInstanceId, RawValue, Vector } from "./generated/types.js";

/** The value of a slot, or the payload of a command. An int is a bigint, and a float a number. */
export type Value = boolean | bigint | number | Vector | string | undefined;

/** The name of a prop, of 128 bits. It is the same in every world of one level, recipe and seed. */
export type InstanceId = bigint & { readonly brand: "InstanceId" };

/** Where a route may end. Of several such nodes, it takes the cheapest to reach. */
export type Goal =
  /** This node. */
  | Place
  /** A node a short step from a place, which may be a wall. */
  | { adjacent: Place }
  /** A node at most `range` world units from a place in a straight line. */
  | { within: Place; range: number }
  /** One of these nodes. */
  | { nearest: readonly Place[] }
  /** This node, or else the reachable node nearest to it. */
  | { closest: Place }
  /** A node a short step from the footprint between two places. */
  | { beside: readonly [Place, Place] }
  /** A node from which a voxel is within `range` of the body's eyes, with nothing between. */
  | { withinReach: Place; range: number }
  /** Any floor of a place's column. */
  | { column: Place }
  /** A node within `range` of a place, from which the walker can see one who stands there. */
  | { inSight: Place; range: number };

/** @internal */
export function fromGoal(goal: Goal): RawGoal {
  if ("length" in goal) return { kind: "at", place: goal };
  if ("adjacent" in goal) return { kind: "adjacent", place: goal.adjacent };
  if ("within" in goal && "range" in goal)
    return { kind: "within", place: goal.within, range: goal.range };
  if ("nearest" in goal) return { kind: "nearest", places: goal.nearest };
  if ("closest" in goal) return { kind: "closest", place: goal.closest };
  if ("beside" in goal) return { kind: "beside", places: goal.beside };
  if ("withinReach" in goal && "range" in goal)
    return { kind: "withinReach", place: goal.withinReach, range: goal.range };
  if ("column" in goal) return { kind: "column", place: goal.column };
  if ("inSight" in goal && "range" in goal)
    return { kind: "inSight", place: goal.inSight, range: goal.range };
  throw new WayworldError(
    "invalid",
    "a goal is a place, or has adjacent, nearest, closest, beside or column, or a range and within, withinReach or inSight",
  );
}

const NONE: RawValue = {
  kind: "none",
  boolean: false,
  integer: 0n,
  number: 0,
  vector: [0, 0, 0],
  text: "",
};

/** @internal */
export function fromValue(value: Value): RawValue {
  if (typeof value === "boolean") return { ...NONE, kind: "bool", boolean: value };
  if (typeof value === "bigint") return { ...NONE, kind: "int", integer: value };
  if (typeof value === "number") return { ...NONE, kind: "float", number: value };
  if (typeof value === "string") return { ...NONE, kind: "text", text: value };
  return value ? { ...NONE, kind: "vector", vector: value } : NONE;
}

/** @internal */
export function toValue({ kind, boolean, integer, number, vector, text }: RawValue): Value {
  return { none: undefined, bool: boolean, int: integer, float: number, vector, text }[kind];
}

/** @internal */
export function fromInstanceId(id: InstanceId): RawInstanceId {
  return { high: id >> 64n, low: BigInt.asUintN(64, id) };
}

/** @internal */
export function toInstanceId({ high, low }: RawInstanceId): InstanceId {
  return ((high << 64n) | low) as InstanceId;
}
