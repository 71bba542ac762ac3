// From object files to a module.

import { llvm, run } from "./tools.js";

/**
 * The linker leaves out all code and data that the exports don't reach.
 * @type {(objects: string[], exports: string[], file: string) => void}
 */
export function link(objects, exports, file) {
  // As rustc has it: with the stack first, an overflow is a trap and spoils no data.
  const layout = ["--no-entry", "--stack-first", "-z", "stack-size=1048576"];
  const exported = exports.map((name) => `--export=${name}`);
  const flags = ["-flavor", "wasm", "-O2", "--strip-debug", ...layout];
  run(llvm("rust-lld"), ...flags, ...exported, ...objects, "-o", file);
}

/** @type {(file: string) => void} */
export function shrink(file) {
  // Low memory is the far end of the stack. Sorting puts the instances of a generic function side by
  // side, where they compress better.
  const memory = ["--low-memory-unused", "--zero-filled-memory"];
  const flags = [...memory, "-Os", "--reorder-functions-by-name"];
  run(process.execPath, "node_modules/binaryen/bin/wasm-opt", ...flags, file, "-o", file);
}
