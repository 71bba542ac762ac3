// Times Recast and Detour rebuilding one 64-cell tile of a Moving AI map, from spans to the
// tile being back in the navmesh. Prints the mean in microseconds over every tile of the map.
//
// Usage: tile MAP

#include <chrono>

#include "grid.h"

using namespace grid;

constexpr int kRounds = 3;

int main(int argc, char** argv) {
  require(argc == 2, "usage: tile MAP;");
  const Map map = readMap(argv[1]);
  const Tiling tiling{64, false, false};
  dtNavMesh navmesh;
  makeRoom(navmesh, map, tiling);
  double best = 1e30;
  for (int round = 0; round < kRounds; ++round) {
    std::chrono::duration<double, std::micro> spent{};
    int tiles = 0;
    for (int z = 0; z * tiling.cells < map.height; ++z) {
      for (int x = 0; x * tiling.cells < map.width; ++x) {
        const auto start = std::chrono::steady_clock::now();
        if (!rebuild(navmesh, map, tiling, x, z)) continue;
        spent += std::chrono::steady_clock::now() - start;
        ++tiles;
      }
    }
    best = rcMin(best, spent.count() / tiles);
  }
  std::printf("%f\n", best);
}
