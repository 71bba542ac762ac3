// From the C interface's source to object files.

import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sizeAttributes } from "./tiers.js";
import { built, llvm, run, TARGET } from "./tools.js";

/** @type {(profile: string, ...options: string[]) => void} */
function cargo(profile, ...options) {
  const library = ["--locked", "-p", "wayworld-c", "--crate-type", "staticlib"];
  const output = ["--target", TARGET, "--profile", profile, "--target-dir", built];
  run("cargo", "rustc", ...library, ...output, ...options);
}

/** @type {(profile: string) => string[]} */
export function compileQuickly(profile) {
  cargo(profile);
  return [join(built, TARGET, profile, "libwayworld_c.a")];
}

/**
 * Cargo has one level of optimisation for a whole crate. So here it only writes the program as
 * bitcode, and LLVM's own tools optimise each function for speed or for size.
 * @type {(profile: string) => string[]}
 */
export function compileOptimised(profile) {
  const [bitcode, attributes, optimised, object] = [
    "whole.bc",
    "attributes.csv",
    "optimised.bc",
    "whole.o",
  ].map((name) => join(built, TARGET, profile, name));
  writeBitcode(profile, bitcode);
  writeFileSync(attributes, listAttributes(bitcode));
  const passes = "-passes=default<O3>,mergefunc";
  run(llvm("opt"), passes, `-forceattrs-csv-path=${attributes}`, bitcode, "-o", optimised);
  run(llvm("llc"), "-O2", "-filetype=obj", optimised, "-o", object);
  return [object, compilerBuiltins()];
}

/** @type {(profile: string, file: string) => void} */
function writeBitcode(profile, file) {
  // Building the standard library is unstable. It is what gives small sorts and bare panics.
  process.env.RUSTC_BOOTSTRAP = "1";
  process.env.RUSTFLAGS = [
    "-Ctarget-feature=+simd128",
    "-Zunstable-options -Cpanic=immediate-abort",
    // Names that keep their modules' paths, for the tiers.
    "-Csymbol-mangling-version=v0",
    // All inlining and code generation are left to opt and llc.
    "-Cno-prepopulate-passes -Clinker-plugin-lto -Zinline-mir=no -Zshare-generics",
  ].join(" ");
  const std = ["-Zbuild-std=std,panic_abort", "-Zbuild-std-features=optimize_for_size"];
  cargo(profile, ...std, "--", `--emit=llvm-bc=${file}`);
}

/**
 * A line of `symbol,attribute` for each attribute of each function.
 * @type {(bitcode: string) => string}
 */
function listAttributes(bitcode) {
  const [symbols, paths] = ["--no-demangle", "--demangle"].map((form) =>
    Array.from(
      run(llvm("llvm-nm"), "--no-sort", form, bitcode).matchAll(/^\S+ [tT] (.+)$/gm),
      (match) => match[1],
    ),
  );
  return symbols
    .flatMap((symbol, index) => sizeAttributes(paths[index]).map((name) => `${symbol},${name}\n`))
    .join("");
}

/** The toolchain's own copy, since the one that cargo has just built is not optimised. */
function compilerBuiltins() {
  const folder = run("rustc", "--print", "target-libdir", "--target", TARGET).trim();
  const name = readdirSync(folder).find((file) => /^libcompiler_builtins-.*\.rlib$/.test(file));
  if (!name) throw new Error(`${folder} has no compiler_builtins`);
  return join(folder, name);
}
