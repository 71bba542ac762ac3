// Reads a Moving AI map, and builds its Detour tiles.

#pragma once

#include <DetourCommon.h>
#include <DetourNavMesh.h>
#include <DetourNavMeshBuilder.h>
#include <Recast.h>

#include <fstream>
#include <string>
#include <vector>

#include "common.h"

namespace grid {

constexpr int kBorder = 3;
constexpr int kHeight = 2;
constexpr int kClimb = 1;

struct Map {
  int width = 0;
  int height = 0;
  std::vector<std::string> rows;

  bool open(int x, int z) const {
    if (x < 0 || z < 0 || x >= width || z >= height) return false;
    const char tile = rows[z][x];
    return tile == '.' || tile == 'G' || tile == 'S';
  }
};

struct Trip {
  float from[3];
  float to[3];
};

inline Map readMap(const char* path) {
  std::ifstream file(path);
  Map map;
  std::string word;
  file >> word >> word >> word >> map.height >> word >> map.width >> word;
  while (file >> word) map.rows.push_back(word);
  require(map.height > 0 && static_cast<int>(map.rows.size()) == map.height, "reading the map");
  return map;
}

// The file has a line "x z x z" for each trip.
inline std::vector<Trip> readTrips(const char* path) {
  std::ifstream file(path);
  std::vector<Trip> trips;
  for (float a, b, c, d; file >> a >> b >> c >> d;) {
    trips.push_back({{a + 0.5f, 1, b + 0.5f}, {c + 0.5f, 1, d + 0.5f}});
  }
  return trips;
}

// A reference has 22 bits for its tile and its polygon.
inline void makeRoom(dtNavMesh& navmesh, const Map& map, Tiling tiling) {
  const auto tiles = [&](int cells) { return (cells + tiling.cells - 1) / tiling.cells; };
  dtNavMeshParams params{};
  params.tileWidth = params.tileHeight = tiling.cells;
  params.maxTiles = dtNextPow2(tiles(map.width) * tiles(map.height));
  params.maxPolys = (1 << 22) / params.maxTiles;
  require(dtStatusSucceed(navmesh.init(&params)), "the navmesh");
}

// A cell is one voxel. Spans go straight into the heightfield, with no rasterising, filtering or erosion.
inline void readTile(rcContext& context, const Map& map, int cells, int tileX, int tileZ, rcCompactHeightfield& compact) {
  const int side = cells + 2 * kBorder;
  const int firstX = tileX * cells - kBorder, firstZ = tileZ * cells - kBorder;
  const float min[3] = {static_cast<float>(firstX), 0, static_cast<float>(firstZ)};
  const float max[3] = {min[0] + side, 8, min[2] + side};
  rcHeightfield field;
  require(rcCreateHeightfield(&context, field, side, side, min, max, 1, 1), "heightfield");
  for (int z = 0; z < side; ++z) {
    for (int x = 0; x < side; ++x) {
      if (map.open(firstX + x, firstZ + z)) rcAddSpan(&context, field, x, z, 0, 1, RC_WALKABLE_AREA, 1);
    }
  }
  require(rcBuildCompactHeightfield(&context, kHeight, kClimb, field, compact), "compaction");
}

// There is no detail mesh. With monotone regions this is the quickest way that Recast has.
inline void rebuild(dtNavMesh& navmesh, const Map& map, Tiling tiling, int tileX, int tileZ) {
  rcContext context(false);
  rcCompactHeightfield compact;
  readTile(context, map, tiling.cells, tileX, tileZ, compact);
  navmesh.removeTile(navmesh.getTileRefAt(tileX, tileZ, 0), nullptr, nullptr);
  tiling.partition(context, compact, kBorder, 0);
  rcContourSet contours;
  require(rcBuildContours(&context, compact, 0.9f, tiling.splitsWalls ? 12 : 0, contours), "contours");
  rcPolyMesh mesh;
  require(rcBuildPolyMesh(&context, contours, DT_VERTS_PER_POLYGON, mesh), "polygons");
  if (mesh.npolys == 0) return;

  dtNavMeshCreateParams params = walkablePolygons(mesh);
  params.walkableHeight = kHeight;
  params.walkableClimb = kClimb;
  params.tileX = tileX;
  params.tileY = tileZ;
  rcVcopy(params.bmin, mesh.bmin);
  rcVcopy(params.bmax, mesh.bmax);
  params.cs = 1;
  params.ch = 1;
  params.buildBvTree = true;
  unsigned char* data = nullptr;
  int length = 0;
  require(dtCreateNavMeshData(&params, &data, &length), "tile data");
  require(dtStatusSucceed(navmesh.addTile(data, length, DT_TILE_FREE_DATA, 0, nullptr)), "adding the tile");
}

inline void build(dtNavMesh& navmesh, const Map& map, Tiling tiling) {
  makeRoom(navmesh, map, tiling);
  for (int z = 0; z * tiling.cells < map.height; ++z) {
    for (int x = 0; x * tiling.cells < map.width; ++x) rebuild(navmesh, map, tiling, x, z);
  }
}

}  // namespace grid
