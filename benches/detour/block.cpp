// Times closing one cell of a Moving AI map and opening it again, until the navmesh is up to date.
// Prints the mean microseconds of a change by Recast rebuilding the cell's tile, and then by dtTileCache.
//
// Usage: block MAP CELLS, where CELLS has a line of X Z for each.

#include <array>

#include "grid.h"
#include "tile_cache.h"

using namespace grid;

namespace {

// The smallest that Recast's demo offers. Larger tiles make paths quicker, and changes slower.
constexpr int kTileSide = 16;

using Cells = std::vector<std::array<int, 2>>;

double byRecast(Map map, const Cells& cells) {
  const Tiling tiling{kTileSide, false, false};
  dtNavMesh navmesh;
  build(navmesh, map, tiling);
  return microseconds([&] {
    for (const auto [x, z] : cells) {
      for (const char tile : {'@', '.'}) {
        map.rows[z][x] = tile;
        rebuild(navmesh, map, tiling, x / kTileSide, z / kTileSide);
      }
    }
  });
}

double byTileCache(const Map& map, const Cells& cells) {
  dtTileCacheParams params{};
  params.cs = params.ch = 1;
  params.width = params.height = kTileSide;
  params.walkableHeight = kHeight;
  params.walkableClimb = kClimb;
  params.maxSimplificationError = 0.9f;
  const int columns = (map.width + kTileSide - 1) / kTileSide, rows = (map.height + kTileSide - 1) / kTileSide;
  TileCache cache(params, columns * rows);
  for (int tile = 0; tile < columns * rows; ++tile) {
    rcContext context(false);
    rcCompactHeightfield compact;
    readTile(context, map, kTileSide, tile % columns, tile / columns, compact);
    cache.addTile(compact, kBorder, tile % columns, tile / columns);
  }
  return microseconds([&] {
    for (const auto [x, z] : cells) {
      const float min[3] = {x + 0.25f, 0, z + 0.25f}, max[3] = {x + 0.75f, 3, z + 0.75f};
      dtObstacleRef box = 0;
      require(dtStatusSucceed(cache.obstacles().addBoxObstacle(min, max, &box)), "adding a box");
      cache.update();
      require(cache.obstacles().getObstacleByRef(box)->ntouched > 0, "touching a tile");
      require(dtStatusSucceed(cache.obstacles().removeObstacle(box)), "removing a box");
      cache.update();
    }
  });
}

}  // namespace

int main(int argc, char** argv) {
  require(argc == 3, "reading the arguments");
  const Map map = readMap(argv[1]);
  std::ifstream file(argv[2]);
  Cells cells;
  for (int x, z; file >> x >> z;) cells.push_back({x, z});
  const double changes = 2.0 * cells.size();
  std::printf("%f %f\n", byRecast(map, cells) / changes, byTileCache(map, cells) / changes);
}
