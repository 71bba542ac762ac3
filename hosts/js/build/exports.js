// The functions of the C interface that each module has.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packageFolder } from "./tools.js";

const declared = readFileSync(join(packageFolder, "src/generated/exports.ts"), "utf8");
const FOR_MEMORY = ["ww_start", "ww_allocate", "ww_free"];

export const allExports = [...FOR_MEMORY, ...(declared.match(/(?<=^ {2})ww_\w+/gm) ?? [])];

/** Each is a whole name after `ww_`. A new function stays out until it is listed. */
const NAVIGATION = [
  "start|allocate|free|last_error|version|object_count|\\w+_init",
  "level_(from_rows|tile_map|heightmap|mesh|scene|add_\\w+|body|palette|destroy)",
  "(palette|part)_\\w+",
  "builder_(new|add_body|set_profile|build|destroy)",
  "world_(tick|info|events|event_message|state_hash|add_profile|destroy)",
  "world_(position|place_at|place_of|floor_height|volume_of|region_of|regions|region_state|load)",
  "world_(snap|snap_within|top_floor|line_of_sight\\w*|cast_ray\\w*|surface)",
  "world_(\\w*(door|link|obstacle|block|paint|_part|occupant)\\w*|key_named|clear_entities)",
  "world_(spawn(_at|_agent)?|despawn|go\\w*|follow|walk\\w*|stop|hold|teleport\\w*|order_group)",
  "world_(set_(speed|priority|walker|way_back|position|velocity)|velocity|agent|path|poses?)",
  "search_(new|destroy|find_(route|between|path\\w*)|corners|path_\\w+|places|waypoints|usages|missing|is_affected)",
  "search_(start\\w*|advance|cancel|reach\\w*|random_\\w+|within_cost\\w*)",
  "search_(move_along_surface|nearest_wall)",
];

const isForNavigation = new RegExp(`^ww_(${NAVIGATION.join("|")})$`);
export const navigationExports = allExports.filter((name) => isForNavigation.test(name));
