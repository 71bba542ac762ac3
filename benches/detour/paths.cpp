// Bakes an OBJ level with Recast, and times Detour's paths on it. `query.h` says what it prints.
//
// Usage: paths OBJ CELL HEIGHT RADIUS CLIMB SLOPE PAIRS WANTED TILE_CELLS PARTITION WALLS [POLYGONS]
//
// POLYGONS is a file to write, with a line for each polygon of the first tile: X Y Z of each corner.

#include "navmesh.h"
#include "query.h"

using namespace obj;

namespace {

void writePolygons(const dtNavMesh& navmesh, const char* path) {
  std::ofstream file(path);
  const dtMeshTile& tile = *navmesh.getTile(0);
  for (int index = 0; index < tile.header->polyCount; ++index) {
    const dtPoly& poly = tile.polys[index];
    for (int at = 0; at < 3 * poly.vertCount; ++at) file << tile.verts[3 * poly.verts[at / 3] + at % 3] << ' ';
    file << '\n';
  }
}

}  // namespace

int main(int argc, char** argv) {
  require(argc == 12 || argc == 13, "reading the arguments");
  const auto number = [&](int at) { return std::strtof(argv[at], nullptr); };
  const Level level = readLevel(argv[1]);
  const Body body{number(2), number(3), number(4), number(5), number(6)};
  std::unique_ptr<dtNavMesh> navmesh;
  const double bakeTime = microseconds([&] { navmesh = bake(level, body, Tiling::parse(argv + 9)); });
  // The points are on the ground, so the box can be far smaller, and quicker, than the demo's.
  query::answer(*navmesh, bakeTime, {body.cell, body.height / 2, body.cell}, query::readPairs(argv[7]), std::atoi(argv[8]));
  if (argc == 13) writePolygons(*navmesh, argv[12]);
}
