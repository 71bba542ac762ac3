// Where things are, and how programs are run.

import { execFileSync } from "node:child_process";
import { dirname, join } from "node:path";

export const TARGET = "wasm32-unknown-unknown";
export const packageFolder = dirname(import.meta.dirname);
export const root = join(packageFolder, "../..");
/** A folder of its own, since the toolchain may not be the one that builds natively. */
export const built = join(root, "target/web");

/** @type {(program: string, ...options: string[]) => string} */
export const run = (program, ...options) =>
  execFileSync(program, options, {
    cwd: packageFolder,
    stdio: ["ignore", "pipe", "inherit"],
    encoding: "utf8",
    maxBuffer: Infinity,
  });

/**
 * One of the Rust toolchain's LLVM tools, which are not on PATH.
 * @type {(name: string) => string}
 */
export const llvm = (name) => join(run("rustc", "--print", "target-libdir").trim(), "../bin", name);
