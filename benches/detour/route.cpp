// Times Detour's paths on a Moving AI map. `query.h` says what it prints.
//
// Usage: route MAP PAIRS WANTED TILE_CELLS PARTITION WALLS

#include <unistd.h>

#include "grid.h"
#include "query.h"

// Recast takes many minutes over a large tile with thousands of holes. Such a setting is given up.
constexpr unsigned kMaxBakeSeconds = 40;

int main(int argc, char** argv) {
  require(argc == 7, "reading the arguments");
  const grid::Map map = grid::readMap(argv[1]);
  Tiling tiling = Tiling::parse(argv + 4);
  if (tiling.cells == 0) tiling.cells = std::max(map.width, map.height);
  dtNavMesh navmesh;
  alarm(kMaxBakeSeconds);
  const double bakeTime = microseconds([&] { grid::build(navmesh, map, tiling); });
  alarm(0);
  query::answer(navmesh, bakeTime, {1, 2, 1}, query::readPairs(argv[2]), std::atoi(argv[3]));
}
