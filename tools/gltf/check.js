// @ts-check
// Usage: node check.js FILE.glb...   Exits 1 if Khronos's validator has an error or a warning.
import { readFileSync } from "node:fs";
import validator from "gltf-validator";

/** Severities are error, warning, information and hint, from 0. */
const WARNING = 1;

const files = process.argv.slice(2);
if (files.length === 0) {
  console.error("usage: node check.js FILE.glb...");
  process.exit(2);
}
for (const file of files) {
  const report = await validator.validateBytes(new Uint8Array(readFileSync(file)), { maxIssues: 0 });
  const issues = report.issues.messages;
  const faults = issues.filter((issue) => issue.severity <= WARNING);
  for (const { code, pointer, message } of faults) {
    console.error(`${file}: ${pointer ?? ""}: ${code}: ${message}`);
  }
  console.log(`${file}: ${faults.length} errors and warnings`);
  if (faults.length > 0) process.exitCode = 1;
}
