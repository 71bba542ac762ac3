/** The messages of `src/request.rs` and `src/frame.rs`. Lengths are in voxels, from `Hello.origin`. */

export type Point = [x: number, y: number, z: number];
export type Flat = [x: number, z: number];
/** Where an array lies in a frame, in bytes. */
export type Slice = [offset: number, length: number];
/** Of a door or an obstacle. Only the server reads it. */
export type Id = object;
/** The least and the greatest corner. */
export type Corners = [min: Point, max: Point];

export interface Look {
  eye: Point;
  focus: Point;
  fov: number;
  aspect: number;
  radius: number;
  cut: number | null;
  frozen: boolean;
}

/** In world units. What is left out is 0 or false. */
export interface Body {
  name: string;
  height: number;
  radius: number;
  climb: number;
  drop: number;
  slope: number;
  jump?: number;
  jump_height?: number;
  wade?: number;
  ladders?: boolean;
  swim?: boolean;
}

export type Layer = "surface" | "links" | "paths" | "lattice" | "portals" | "flow" | "occupancy";

export interface DoorClick {
  at: Point;
  along_x: boolean;
}

export type Request =
  | { type: "read" | "step" }
  | ({ type: "look" } & Look)
  | { type: "jump"; to: Flat | null }
  | { type: "overlays"; wanted: Record<Layer, boolean>; body: string }
  | { type: "select"; agent: number | null }
  | { type: "route"; ends: [Point, Point] | null; agent: number | null }
  | { type: "send"; to: Point; count: number }
  | { type: "add"; at: Point; count: number }
  | { type: "move"; to: Point }
  | ({ type: "hover_door" } & DoorClick)
  | { type: "door"; click: DoorClick; removes: boolean }
  | { type: "use_door"; id: Id; removes: boolean }
  | { type: "add_obstacle"; at: Point }
  | { type: "move_obstacle"; id: Id; to: Point; is_dragging: boolean }
  | { type: "remove_obstacle"; id: Id }
  | { type: "edit"; corners: Corners; material: number }
  | { type: "fell"; id: string }
  | { type: "bake"; body: Body | null }
  | { type: "command"; command: { action: number; payload?: { bool: boolean } } };

/** Asks why an agent has no route between two points. */
export type AskWhy = (ends: [Point, Point], agent: number | null) => void;

export type Send = (request: Request) => void;

export const ACTIONS = { automation: 12000, attack: 12001, pause: 12002 };

/** Ids are objects, so they are compared by this. */
export const keyOf = (id: Id) => JSON.stringify(id);

export interface Hello {
  title: string;
  /** The level has been baked again, and what the page has of it is still of use. */
  keepsLevel: boolean;
  kind: "voxels" | "mesh" | "heightmap" | "square_tiles" | "hex_tiles";
  lattice: "square" | "hex";
  origin: Point;
  /** The world units in a voxel. */
  unit: number;
  cell: number;
  /** The distance between two rows of voxel columns. */
  rowSpacing: number;
  maxRadius: number;
  /** What can be seen from above. Unless it `isWhole`, it is only the land round the start. */
  level: { min: Point; max: Point; lowestFloor: number; isWhole: boolean };
  start: Point;
  framesLevel: boolean;
  /** The cut that uncovers the hero, if any is needed. */
  cut: number | null;
  hidesCeilings: boolean;
  materials: { id: number; name: string; color: Point }[];
  /** The pictures of a tile map, in RGBA. */
  atlas: { width: number; height: number; pixels: Slice } | null;
  bodies: Body[];
  defaultBody: string;
  /** That of the default body. */
  occupantSize: [radius: number, height: number];
  agents: number;
  canBake: boolean;
  warnings: string[];
}

/** A square of a mesh, a heightmap or a tile map. */
export interface Block {
  corner: Flat;
  parts: {
    material: "solid" | "water" | "pictured" | "ground";
    positions: Slice;
    colors: Slice;
    indices: Slice;
    normals: Slice;
    uvs: Slice;
  }[];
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
  id: Id;
  state: "open" | "closed" | "locked";
  box: Corners;
}

export interface Obstacle {
  id: Id;
  position: Point;
  rotation: [x: number, y: number, z: number, w: number];
  scale: Point;
  isWalkable: boolean;
  isClimbable: boolean;
}

export interface Link {
  kind: "jump" | "ladder" | "other";
  from: Point;
  to: Point;
  /** Where a ladder is climbed. */
  shaft: Point | null;
  isTwoWay: boolean;
}

export interface Occupant {
  name: string;
  at: Point;
  isStatic: boolean;
}

export interface SelectedAgent {
  index: number;
  body: string;
  order: string;
  status: string;
  isStuck: boolean;
  speed: string;
  position: string;
  path: Point[];
  goal: Point | null;
}

export interface Hero {
  /** The index of its agent. */
  agent: number | null;
  status: string;
  /** Where it is and where it was sent, if it couldn't get there. */
  unreached: [Point, Point] | null;
  lacksTarget: boolean;
}

export interface BakeState {
  isBusy: boolean;
  failure: string | null;
  edited: Body[];
}

export interface Region {
  min: Flat;
  max: Flat;
  state: "loaded" | "loading" | "leaving" | "away";
}

export interface Line {
  cost: number;
  /** In world units. */
  length: number;
  points: number[];
}

/** Why there is no route. */
export interface Cause {
  text: string;
  /** An answer is being sought, and the rest may be that to an earlier question. */
  isPending?: boolean;
  barrier?: Point[];
  door?: Id;
  obstacle?: Id | null;
  /** The nearest body that gets past. */
  ableBody?: Body | null;
}

export interface Route {
  /** The request that it answers. */
  clicks: [Point, Point];
  /** The index of the agent that it is for, if it is not for the chosen body. */
  agent?: number | null;
  /** The floors that those stand for. */
  pins?: [Point, Point];
  /** The fast route and the exact one, and the time that each took. */
  lines?: Line[];
  micros: number[];
  cause?: Cause;
  nearest?: Line;
  shortBy?: string;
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
  landing?: { at: Point; cut: number | null; isHero: boolean };
  kinds?: PropKind[];
  chunks?: Chunk[];
  dropped?: Point[];
  blocks?: Block[];
  droppedBlocks?: Flat[];
  /** The draw set of a frozen camera. */
  drawn?: Point[];
  sight?: { drawn: number; loading: number };
  pendingOverlays?: number;
  tiles?: { corner: Flat; tops: Slice }[];
  regions?: Region[];
  doors?: Door[];
  doorPreview?: Corners | null;
  obstacles?: Obstacle[];
  shapes?: { id: Id; corners: Slice }[];
  links?: Link[];
  bakedLinks?: Link[];
  agents?: Slice;
  paths?: Slice;
  occupants?: Occupant[];
  selected?: SelectedAgent | null;
  hero?: Hero | null;
  surface?: { corner: Flat; rows: Slice }[];
  nodes?: Slice;
  /** The edge of the nodes that are drawn, unless that is all of them. */
  rim?: { middle: Point; radius: number } | null;
  portals?: Slice;
  flow?: Slice;
  occupancy?: Slice;
  notes?: Partial<Record<Layer, string>>;
  route?: Route;
  bake?: BakeState;
  figures?: Figures;
  notices?: string[];
}

/** The fields that come all the time, and change nothing in the scene. */
const QUIET_FIELDS = ["paused", "delta", "sight", "pendingOverlays", "figures", "tiles", "regions"];

export class Frame {
  readonly fields: Fields;
  private readonly start: number;

  constructor(private readonly buffer: ArrayBuffer) {
    const length = new DataView(buffer).getUint32(0, true);
    this.fields = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length))) as Fields;
    this.start = 4 + length;
  }

  get changesScene() {
    return Object.keys(this.fields).some((name) => !QUIET_FIELDS.includes(name));
  }

  bytes([offset, length]: Slice) {
    return new Uint8Array(this.buffer, this.start + offset, length);
  }

  /** A copy, so that keeping it doesn't keep the frame. */
  floats([offset, length]: Slice) {
    return new Float32Array(this.buffer, this.start + offset, length / 4).slice();
  }
}
