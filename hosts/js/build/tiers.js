// Which functions are optimised for speed, which for size, and which for size at any cost. A pattern
// is looked for in a function's whole name, so it also finds generic code that a module has
// instantiated. No tier changes a result. After a change, run hosts/bench.

/** Rarely run, whatever module they are for. */
const PLUMBING = /serde|core::fmt|drop_in_place|collections::btree|reserve_rehash|::grow_one/;

/** The inner loops of searches and ticks, from a CPU profile of tests/bench.js. */
const FAST = anyOf(
  "search::(terminal_search|straight|unpack|lane|line|path|fast|astar|walk|connections)::",
  "search::paths::(corridor|funnel|sweep)::",
  "cluster::portal_costs::|world_tables::Tables>::(locate|cluster_at)",
  "stepping::(Stepping|claims|traffic)|worker::Job>::make_path",
  "crowd::(occupancy|moves|motion|agents::path)::",
  "steering::(avoidance|contacts)::",
  "discs::bodies::",
);

/** The rest of what runs for each node, agent or chunk. */
const BALANCED = anyOf(
  "base::(space|best_first|arena)::",
  "terrain::(mesh|generator|patch)::",
  "navigation::(bake|polygons)::",
  "graph::(stack|room|packing|region|flags)",
  "tables::(cluster|district|bellman_ford|bucket_queue|digraph|rules|node|world_tables|crossings)::",
  "search::(paths|snap|ray|jump|flood|heuristic|problem|waypoints)::",
  "crowd::(steering|stepping|discs|view)::|planning::Planner>::run",
  "visibility::(traversal|occlusion|mesh|flood_fill)::",
  "lz4_flex|twox_hash|dlmalloc|core::ptr::swap|heapsort",
);

/** @param {string[]} patterns */
function anyOf(...patterns) {
  return new RegExp(patterns.join("|"));
}

/**
 * LLVM's attributes for a function with this demangled name.
 * @type {(name: string) => string[]}
 */
export function sizeAttributes(name) {
  if (PLUMBING.test(name)) return ["optsize", "minsize"];
  if (FAST.test(name)) return [];
  return BALANCED.test(name) ? ["optsize"] : ["optsize", "minsize"];
}
