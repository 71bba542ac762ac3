// Builds dist. With WAYWORLD_WASM_PROFILE=wasm-dev that is far quicker, and the modules are large
// and slow, but keep the messages of panics.

import { copyFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { compileOptimised, compileQuickly } from "./build/compile.js";
import { allExports, navigationExports } from "./build/exports.js";
import { link, shrink } from "./build/link.js";
import { packageFolder, root, run } from "./build/tools.js";

const dist = join(packageFolder, "dist");
const profile = process.env.WAYWORLD_WASM_PROFILE ?? "wasm";
const isOptimised = profile !== "wasm-dev";

const objects = isOptimised ? compileOptimised(profile) : compileQuickly(profile);
rmSync(dist, { recursive: true, force: true });
run(process.execPath, "node_modules/typescript/bin/tsc", "-p", "tsconfig.build.json", "--noCheck");
const modules = { "wayworld.wasm": allExports, "navigation.wasm": navigationExports };
for (const [name, exports] of Object.entries(modules)) {
  link(objects, exports, join(dist, name));
  if (isOptimised) shrink(join(dist, name));
}
for (const name of ["LICENSE-APACHE", "LICENSE-MIT"])
  copyFileSync(join(root, name), join(dist, name));
