// Times Detour's paths on a Moving AI map. `query.h` says what it prints.
//
// Usage: route MAP PAIRS WANTED TILE_CELLS PARTITION WALLS

#include "grid.h"
#include "query.h"

int main(int argc, char** argv) {
  require(argc == 7, "reading the arguments");
  const grid::Map map = grid::readMap(argv[1]);
  Tiling tiling = Tiling::parse(argv + 4);
  if (tiling.cells == 0) tiling.cells = std::max(map.width, map.height);
  dtNavMesh navmesh;
  const double bakeTime = microseconds([&] { grid::build(navmesh, map, tiling); });
  query::answer(navmesh, bakeTime, {1, 2, 1}, query::readPairs(argv[2]), std::atoi(argv[3]));
}
