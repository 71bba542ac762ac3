// Comes before the streaming fragment of docs/javascript.md. Its fetches read WAYWORLD_PACK.

import { readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { Builder, init, Level } from "wayworld";

await init();
globalThis.fetch = async (url) =>
  new Response(await readFile(join(process.env.WAYWORLD_PACK, basename(url.pathname))));
