/** The messages of `src/request.rs` and `src/frame.rs`. Lengths are in voxels, from `Hello.origin`. */

export type Point = [x: number, y: number, z: number];
export type Flat = [x: number, z: number];
/** Where an array lies in a frame, in bytes. */
export type Slice = [offset: number, length: number];
/** Only the server reads it. */
export type DoorId = object;

export interface Look {
  eye: Point;
  focus: Point;
  fov: number;
  aspect: number;
  radius: number;
  cut: number | null;
  frozen: boolean;
}

export type Request =
  | { type: "read" | "step" }
  | ({ type: "look" } & Look)
  | { type: "jump"; to: Flat | null }
  | { type: "overlays"; nodes: boolean; portals: boolean; flow: boolean; occupancy: boolean }
  | { type: "route"; ends: [Point, Point] | null }
  | { type: "send"; to: Point; count: number }
  | { type: "add"; at: Point; count: number }
  | { type: "move"; to: Point }
  | { type: "place_door"; at: Point; along_x: boolean }
  | { type: "toggle_door" | "remove_door"; id: DoorId }
  | { type: "edit"; corners: [Point, Point]; material: number }
  | { type: "fell"; id: string }
  | { type: "command"; command: { action: number; payload?: { bool: boolean } } };

export type Send = (request: Request) => void;

export const ACTIONS = { automation: 12000, attack: 12001, pause: 12002 };

export interface Hello {
  title: string;
  lattice: "square" | "hex";
  origin: Point;
  /** How much larger than usual agents are drawn: more than 1 where voxels are small. */
  stature: number;
  cell: Flat;
  materials: { id: number; name: string }[];
}

export interface Chunk {
  corner: Point;
  quads: Slice;
  opaque: number;
  props: Slice;
  ids: string[];
}

export interface PropKind {
  name: string;
  shape: string;
  color: Point | null;
  bounds: [Point, Point] | null;
}

export interface Door {
  id: DoorId;
  state: "open" | "closed" | "locked";
  min: Point;
  max: Point;
}

export interface Region {
  min: Flat;
  max: Flat;
  state: "loaded" | "loading" | "leaving" | "away";
}

export interface Route {
  outcome: string;
  found?: { cost: number; micros: number; points: Slice };
}

export interface Figures {
  phases: [name: string, milliseconds: number][];
  resident: number | null;
  tiles: number;
  chunkLoads: number;
  chunkUnloads: number;
}

/** What is left out has not changed. */
export interface Fields {
  paused: boolean;
  delta: Slice;
  hello?: Hello;
  ground?: Point;
  kinds?: PropKind[];
  chunks?: Chunk[];
  dropped?: Point[];
  /** The draw set of a frozen camera. */
  drawn?: Point[];
  sight?: { drawn: number; loading: number };
  tiles?: { corner: Flat; tops: Slice }[];
  regions?: Region[];
  doors?: Door[];
  agents?: Slice;
  nodes?: Slice;
  portals?: Slice;
  flow?: Slice;
  occupancy?: Slice;
  route?: { fast: Route; exact: Route };
  figures?: Figures;
  notices?: string[];
}

export class Frame {
  readonly fields: Fields;
  private readonly start: number;

  constructor(private readonly buffer: ArrayBuffer) {
    const length = new DataView(buffer).getUint32(0, true);
    this.fields = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length))) as Fields;
    this.start = 4 + length;
  }

  bytes([offset, length]: Slice) {
    return new Uint8Array(this.buffer, this.start + offset, length);
  }

  /** A copy, so that keeping it doesn't keep the frame. */
  floats([offset, length]: Slice) {
    return new Float32Array(this.buffer, this.start + offset, length / 4).slice();
  }
}
