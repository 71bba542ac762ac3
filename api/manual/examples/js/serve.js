// A plain static host on this machine, for the example and a pack.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";

const here = import.meta.dirname;
const types = new Map([
  [".html", "text/html"],
  [".js", "text/javascript"],
  [".wasm", "application/wasm"],
]);

/** @param {string} pack The pack's folder. */
export async function serve(pack, port = 0) {
  const folders = new Map([
    ["pack", pack],
    ["wayworld", join(here, "../dist")],
    ["three", join(here, "../node_modules/three")],
  ]);
  const server = createServer((request, response) => {
    const parts = (request.url ?? "").split("?")[0].split("/").slice(1);
    const folder = folders.get(parts[0]);
    const path = folder
      ? join(folder, ...parts.slice(1))
      : join(here, parts.join("/") || "index.html");
    if (!parts.every((part) => /^(\w[\w.-]*)?$/.test(part))) response.writeHead(404).end();
    else
      readFile(path).then(
        (bytes) =>
          response
            .setHeader("content-type", types.get(extname(path)) ?? "application/octet-stream")
            .end(bytes),
        () => response.writeHead(404).end(),
      );
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  const address = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { server, url: `http://127.0.0.1:${address.port}/` };
}

if (process.argv[1] === import.meta.filename) {
  console.log((await serve(process.argv[2] ?? join(here, "pack"), 8080)).url);
}
