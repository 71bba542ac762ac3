// For three.js. It works on the module that either entry point's init() has loaded.

export { bake, levelOf, type BakeOptions } from "./bake.js";
export { PathHelper, SurfaceHelper } from "./helpers.js";
export type { Traits } from "./traits.js";
