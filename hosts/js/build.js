// Builds dist. With WAYWORLD_WASM_PROFILE=wasm-dev that is far quicker, and the module far slower.

import { execFileSync } from "node:child_process";
import { copyFileSync, rmSync } from "node:fs";
import { join } from "node:path";

const here = import.meta.dirname;
const [root, dist] = [join(here, "../.."), join(here, "dist")];
const [profile, target] = [process.env.WAYWORLD_WASM_PROFILE ?? "wasm", "wasm32-unknown-unknown"];
// A folder of its own, since the toolchain may not be the one that builds natively.
const built = join(root, "target/web");

/** @type {(program: string, ...options: string[]) => unknown} */
const run = (program, ...options) =>
  execFileSync(program, options, { cwd: here, stdio: ["ignore", 2, 2] });

const options = ["--target", target, "--profile", profile, "--target-dir", built];
run("cargo", "rustc", "--locked", "-p", "wayworld-c", "--crate-type", "cdylib", ...options);
rmSync(dist, { recursive: true, force: true });
run(process.execPath, "node_modules/typescript/bin/tsc", "-p", "tsconfig.build.json", "--noCheck");
copyFileSync(join(built, target, profile, "wayworld_c.wasm"), join(dist, "wayworld.wasm"));
for (const name of ["LICENSE-APACHE", "LICENSE-MIT"])
  copyFileSync(join(root, name), join(dist, name));
