// The module's memory. Everything is copied in and out, so nothing that a caller holds can be
// detached when it grows.

import { WayworldError } from "./error.js";
import type { Exports } from "./generated/exports.js";
import { namesStatus } from "./generated/layout.js";
import type { Place } from "./generated/types.js";

export interface Module extends Exports {
  memory: WebAssembly.Memory;
  ww_start(): void;
  ww_allocate(size: number): number;
  ww_free(at: number, size: number): void;
}

type Write<T> = (at: number, value: T) => void;
type Numbers = Uint8Array | Uint16Array | Uint32Array | Int32Array | Float32Array | BigUint64Array;
interface ArrayType<T extends Numbers> {
  new (source: ArrayBuffer, at: number, length: number): T;
  BYTES_PER_ELEMENT: number;
}

const SCRATCH_BYTES = 1 << 16;
const [encoder, decoder] = [new TextEncoder(), new TextDecoder("utf-8", { ignoreBOM: true })];

export let wasm: Module;
export let view: DataView<ArrayBuffer>;
let bytes: Uint8Array<ArrayBuffer>;
/** Why no call can be made, if none can. */
let fault: WayworldError | undefined = new WayworldError("invalid", "call and await init() first");
/** Arguments and single results, which last until the next call begins. */
const scratch = { start: 0, used: 0, extra: [] as [at: number, size: number][] };
/** The last list that was collected. */
export const list = { at: 0, size: 0, countAt: 0, count: 0 };

/** Writes up to `capacity` spans of a patch at an address, and says how many it has. */
type ReadPatch = (x: number, z: number, at: number, capacity: number) => number;

const readers = new Map<number, ReadPatch>();
let lastReader = 0;

/** Gives the number by which the module calls a game's own level, until it releases that. */
export function register(read: ReadPatch): number {
  readers.set(++lastReader, read);
  return lastReader;
}

/** What the module is instantiated with. */
export const imports: WebAssembly.Imports = {
  wayworld: {
    read_patch: (reader: number, x: number, z: number, at: number, capacity: number) =>
      callBack(() => (readers.get(reader) as ReadPatch)(x, z, at >>> 0, capacity)),
    release: (reader: number) => readers.delete(reader),
  },
};

export function start(module: Module): void {
  wasm = module;
  bytes = new Uint8Array(0);
  wasm.ww_start();
  scratch.start = allocate(SCRATCH_BYTES);
  Object.assign(list, { at: allocate(SCRATCH_BYTES), size: SCRATCH_BYTES, countAt: allocate(4) });
  fault = undefined;
}

export function isUsable(): boolean {
  return fault === undefined;
}

/** Growing the memory detaches its views, which leaves them empty. */
function refresh(): void {
  if (bytes.length > 0) return;
  const buffer = wasm.memory.buffer;
  [bytes, view] = [new Uint8Array(buffer), new DataView(buffer)];
}

function allocate(size: number): number {
  const at = size < 2 ** 31 ? wasm.ww_allocate(size) >>> 0 : 0;
  refresh();
  if (at === 0) throw new WayworldError("limit", `there is no room for ${size} bytes`);
  return at;
}

export function begin(): void {
  if (fault) throw fault;
  scratch.used = 0;
  for (let block; (block = scratch.extra.pop());) wasm.ww_free(...block);
}

/** Zeroed room for an argument or a result. */
export function take(size: number): number {
  const padded = Math.ceil(size / 8) * 8;
  let at = scratch.start + scratch.used;
  if (scratch.used + padded <= SCRATCH_BYTES) {
    scratch.used += padded;
  } else {
    at = allocate(padded);
    scratch.extra.push([at, padded]);
  }
  if (padded > 128) bytes.fill(0, at, at + padded);
  else for (let word = 0; word < padded; word += 8) view.setFloat64(at + word, 0);
  return at;
}

function attempt(body: () => number): number {
  try {
    return body();
  } catch (error) {
    if (!(error instanceof WebAssembly.RuntimeError)) throw error;
    // A trap leaves the module's locks held.
    refresh();
    const cause = `${error.message}; the last error was "${readTerminated(wasm.ww_last_error())}"`;
    throw (fault = new WayworldError("panic", `Wayworld has stopped for good: ${cause}`));
  } finally {
    refresh();
  }
}

/**
 * Runs the game's code in the middle of a call, and gives -1 if that throws. An exception or another
 * call would leave the module's locks held.
 */
function callBack(body: () => number): number {
  refresh();
  fault = new WayworldError("invalid", "a function that Wayworld calls can't call Wayworld");
  try {
    return body();
  } catch (error) {
    console.error("A level's function that reads patches has failed:", error);
    return -1;
  } finally {
    fault = undefined;
  }
}

function check(status: number): void {
  if (status !== 0)
    throw new WayworldError(namesStatus[status], readTerminated(wasm.ww_last_error()));
}

export function call(body: () => number): void {
  check(attempt(body));
}

/** Makes a call that gives a list, again if that needs more room. Gives the list's address. */
export function collect(
  itemSize: number,
  body: (items: number, capacity: number, count: number) => number,
): number {
  for (;;) {
    const status = attempt(() => body(list.at, Math.floor(list.size / itemSize), list.countAt));
    list.count = readU32(list.countAt);
    if (namesStatus[status] !== "tooSmall") {
      check(status);
      return list.at;
    }
    const size = Math.ceil(list.count * itemSize * 1.5);
    const at = allocate(size);
    wasm.ww_free(list.at, list.size);
    Object.assign(list, { at, size });
  }
}

export function readList<T>(at: number, itemSize: number, read: (at: number) => T): T[] {
  const items = new Array<T>(list.count);
  for (let index = 0; index < items.length; index++) items[index] = read(at + index * itemSize);
  return items;
}

/** `width` is how many numbers make an item. */
export function copyArray<T extends Numbers>(at: number, type: ArrayType<T>, width: number): T {
  return new type(bytes.buffer, at, list.count * width).slice() as T;
}

export function takeBytes(handle: bigint): Uint8Array<ArrayBuffer> {
  try {
    const at = collect(1, (items, capacity, count) =>
      wasm.ww_bytes_read(handle, items, capacity, count),
    );
    return bytes.slice(at, at + list.count);
  } finally {
    wasm.ww_bytes_destroy(handle);
  }
}

export function readText(at: number): string {
  return decoder.decode(bytes.subarray(at, at + list.count - 1));
}

/** Several texts, each with its terminator. */
export function readTexts(at: number): string[] {
  return list.count === 0 ? [] : readText(at).split("\0");
}

export function readTerminated(at: number): string {
  const start = at >>> 0;
  return bytes[start] === 0 ? "" : decoder.decode(bytes.subarray(start, bytes.indexOf(0, start)));
}

export function pass<T>(value: T, size: number, write: Write<T>): number {
  const at = take(size);
  write(at, value);
  return at;
}

export function passList<T>(items: ArrayLike<T>, size: number, write: Write<T>): number {
  const at = take(items.length * size);
  for (let index = 0; index < items.length; index++) write(at + index * size, items[index]);
  return at;
}

export function passArray<T extends Exclude<Numbers, BigUint64Array>>(
  items: ArrayLike<number>,
  type: ArrayType<T>,
  write: Write<number>,
): number {
  if (!(items instanceof type)) return passList(items, type.BYTES_PER_ELEMENT, write);
  const at = take(items.byteLength);
  new type(bytes.buffer, at, items.length).set(items);
  return at;
}

export function passPlaces(places: readonly Place[] | Int32Array, write: Write<Place>): number {
  return places instanceof Int32Array
    ? passArray(places, Int32Array, writeI32)
    : passList(places, 12, write);
}

export function countPlaces(places: readonly Place[] | Int32Array): number {
  if (!(places instanceof Int32Array)) return places.length;
  return places.length % 3 === 0
    ? places.length / 3
    : refuse(places.length, "three numbers for each place");
}

/** A pointer, followed by a count. */
export function writeList<T>(at: number, items: ArrayLike<T>, size: number, write: Write<T>): void {
  writeU32(at, passList(items, size, write));
  writeU32(at + 4, items.length);
}

function encode(text: string): Uint8Array {
  if (typeof text !== "string") refuse(text, "a text");
  if (text.includes("\0"))
    throw new WayworldError("invalid", "a text can't hold the character NUL");
  return encoder.encode(text);
}

export function passText(text = ""): number {
  const encoded = encode(text);
  const at = take(encoded.length + 1);
  bytes.set(encoded, at);
  return at;
}

export function writeFixedText(at: number, text: string, size: number): void {
  const encoded = encode(text);
  if (encoded.length >= size) {
    throw new WayworldError(
      "limit",
      `a text of ${encoded.length} bytes is over the ${size - 1} allowed`,
    );
  }
  bytes.set(encoded, at);
}

export function writeFixedF64s(at: number, numbers: ArrayLike<number>, length: number): void {
  if (numbers.length !== length) refuse(`a list of ${numbers.length}`, `${length} numbers`);
  for (let index = 0; index < length; index++) writeF64(at + index * 8, numbers[index]);
}

export function code<T>(names: readonly T[], name: T): number {
  const index = names.indexOf(name);
  return index >= 0 ? index : refuse(name, `one of ${names.join(", ")}`);
}

export function checkTuple(
  type: string,
  given: ArrayLike<number> | undefined,
  length: number,
): void {
  if (given?.length !== length) refuse(given, `a ${type} of ${length} numbers`);
}

/** A mistyped key would otherwise leave its default in force without a word. */
export function checkKeys(type: string, given: unknown, keys: readonly string[]): void {
  if (typeof given !== "object" || given === null || Array.isArray(given))
    refuse(given, `an object of the type ${type}, with ${keys.join(", ")}`);
  for (const key in given) {
    if (!keys.includes(key)) refuse(key, `a key of ${type}, which has ${keys.join(", ")}`);
  }
}

function refuse(value: unknown, wanted: string): never {
  const shown = Array.isArray(value) ? `[${value.join(", ")}]` : String(value);
  throw new WayworldError("invalid", `${shown.slice(0, 80)} is not ${wanted}`);
}

// JavaScript would quietly wrap or round what doesn't fit.
const whole = (value: number, fitted: number, range: string): number =>
  value === fitted ? value : refuse(value, `a whole number from ${range}`);
export const asU8 = (value: number): number => whole(value, value & 0xff, "0 to 255");
export const asU16 = (value: number): number => whole(value, value & 0xffff, "0 to 65,535");
export const asU32 = (value: number): number => whole(value, value >>> 0, "0 to 2³² − 1");
export const asI32 = (value: number): number => whole(value, value | 0, "−2³¹ to 2³¹ − 1");
export const asF64 = (value: number): number =>
  typeof value === "number" ? value : refuse(value, "a number");
export const asBool = (value: boolean): number => (value ? 1 : 0);
export const asU64 = (value: bigint): bigint =>
  typeof value === "bigint" && BigInt.asUintN(64, value) === value
    ? value
    : refuse(value, "a bigint from 0 to 2⁶⁴ − 1");
export const asI64 = (value: bigint): bigint =>
  BigInt.asIntN(64, value) === value ? value : refuse(value, "a bigint from −2⁶³ to 2⁶³ − 1");

export const readBool = (at: number): boolean => bytes[at] !== 0;
export const readU8 = (at: number): number => bytes[at];
export const readU16 = (at: number): number => view.getUint16(at, true);
export const readU32 = (at: number): number => view.getUint32(at, true);
export const readI32 = (at: number): number => view.getInt32(at, true);
export const readU64 = (at: number): bigint => view.getBigUint64(at, true);
export const readI64 = (at: number): bigint => view.getBigInt64(at, true);
export const readF32 = (at: number): number => view.getFloat32(at, true);
export const readF64 = (at: number): number => view.getFloat64(at, true);

export const writeBool: Write<boolean> = (at, value) => view.setUint8(at, asBool(value));
export const writeU8: Write<number> = (at, value) => view.setUint8(at, asU8(value));
export const writeU16: Write<number> = (at, value) => view.setUint16(at, asU16(value), true);
export const writeU32: Write<number> = (at, value) => view.setUint32(at, asU32(value), true);
export const writeI32: Write<number> = (at, value) => view.setInt32(at, asI32(value), true);
export const writeU64: Write<bigint> = (at, value) => view.setBigUint64(at, asU64(value), true);
export const writeI64: Write<bigint> = (at, value) => view.setBigInt64(at, asI64(value), true);
export const writeF32: Write<number> = (at, value) => view.setFloat32(at, asF64(value), true);
export const writeF64: Write<number> = (at, value) => view.setFloat64(at, asF64(value), true);
