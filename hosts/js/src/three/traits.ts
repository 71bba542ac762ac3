// What the words of a name say, such as `Mud_cost3` or `FrontDoor`. They mean what they do in a mesh
// file: keep this in step with crates/wayworld-import/src/rules/words.rs.

/** What an object and its children are. Set it as `userData.wayworld` to overrule their names. */
export interface Traits {
  /** It is left out. */
  ignore?: boolean;
  /** With `false` it is solid, but not stood on. */
  walkable?: boolean;
  /** With `false` it is seen through. */
  opaque?: boolean;
  /** It is a ladder. */
  climbable?: boolean;
  /** By default, bodies keep out of water. */
  layer?: "ground" | "water" | "road";
  /** Multiplies the cost of walking on it: from 0.125 to 250. */
  cost?: number;
  /** It is not solid, but a door over the floors that it stands on, under the object's name. */
  door?: boolean;
  /** The door starts shut. */
  closed?: boolean;
  /** The name of the key to the door's lock. */
  key?: string;
}

/** @internal */
export const TRAIT_KEYS = "ignore walkable opaque climbable layer cost door closed key".split(" ");

/** With one of these, a name is of something round a door. */
const NOT_DOORS = "frame wall way step arch floor opening lintel jamb trap ceiling roof".split(" ");
/** With one of these, a material is shared by doors and other things. */
const SHARED = "atlas trim sheet palette window and".split(" ");
/** Prefixes and suffixes that say nothing of what a thing is. */
const FILLERS = "m mi sm mat material mesh plane surface area cost".split(" ");
const NO_COLLISION = "collide collider colliders collision collisions".split(" ");

class Words {
  readonly #all: string[];

  /** A word ends at anything but a letter or a digit, between those two, and before a capital. */
  constructor(name: string) {
    // Blender tells copies apart by `.001`.
    const stem = name.replace(/\.\d{3}$/, "").replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2");
    this.#all = stem.toLowerCase().match(/\d+(\.\d*)*|\p{L}+/gu) ?? [];
  }

  /** Whether it has one of these words, or its plural. */
  has(...any: string[]): boolean {
    return this.#all.some((word) => any.includes(word) || any.includes(word.replace(/s$/, "")));
  }

  hasExactly(word: string): boolean {
    return this.#all.includes(word);
  }

  /** `NoWalk`, `no_walk` and `nowalk` are alike, but `Casino_Walk` is none of them. */
  hasJoined(first: string, ...seconds: string[]): boolean {
    const isAt = (second: string) => (word: string, index: number) =>
      word === first + second || (word === first && this.#all[index + 1] === second);
    return seconds.some((second) => this.#all.some(isAt(second)));
  }

  /** A water tower is not water. */
  isOnly(thing: string): boolean {
    const saysNoMore = (word: string) => word === thing || FILLERS.includes(word) || isNumber(word);
    return this.hasExactly(thing) && this.#all.every(saysNoMore);
  }

  after(word: string): string | undefined {
    return this.hasExactly(word) ? this.#all.at(this.#all.indexOf(word) + 1) : undefined;
  }
}

const isNumber = (word: string): boolean => /^\d/.test(word);

/**
 * `door` is false for a wall or the like, which no other name makes a door of.
 * @internal
 */
export function traitsOfObject(name: string): Traits {
  const [words, traits] = [new Words(name), {} as Traits];
  if (words.has("ignore") || words.hasJoined("no", ...NO_COLLISION)) traits.ignore = true;
  if (words.has("blocked", "unwalkable") || words.hasJoined("no", "walk", "walkable"))
    traits.walkable = false;
  if (words.has("glass")) traits.opaque = false;
  if (words.has("ladder", "vine", "climbable")) traits.climbable = true;
  else if (words.has("wall", "floor", "ceiling", "roof")) traits.climbable = false;
  for (const layer of ["water", "road"] as const) if (words.isOnly(layer)) traits.layer = layer;
  const [cost, key] = [words.after("cost"), words.after("key")];
  if (cost && isNumber(cost)) traits.cost = Number(cost);

  const isPlace = words.hasJoined("out", "door") || words.hasJoined("in", "door");
  if (words.has(...NOT_DOORS)) {
    traits.door = false;
  } else if (words.hasExactly("door") && !isPlace) {
    traits.door = true;
    if (words.has("closed", "locked")) traits.closed = true;
    if (key) traits.key = key;
  }
  return traits;
}

/** @internal */
export function traitsOfMaterial(name: string): Traits {
  const [traits, isShared] = [traitsOfObject(name), new Words(name).has(...SHARED)];
  if (isShared || !traits.climbable) delete traits.climbable;
  if (isShared) {
    delete traits.door;
    delete traits.closed;
    delete traits.key;
  }
  return traits;
}
