// Bakes a level of triangles into a navmesh, as Recast's demo does.

#pragma once

#include <DetourCommon.h>
#include <DetourNavMesh.h>
#include <DetourNavMeshBuilder.h>

#include <memory>

#include "obj.h"

namespace obj {

// Adds the tile for the box from `min` to `max`, which includes its border, unless it is empty.
inline void addTile(dtNavMesh& navmesh, const Level& level, const Body& body, Tiling tiling, int border, int x, int z,
                    const float* min, const float* max) {
  rcContext context(false);
  rcCompactHeightfield compact;
  rasterize(context, level, body, min, max, compact);
  tiling.partition(context, compact, border, 8 * 8);
  rcContourSet contours;
  require(rcBuildContours(&context, compact, 1.3f, tiling.splitsWalls ? 12 / body.cell : 0, contours), "contours");
  if (contours.nconts == 0) return;
  rcPolyMesh mesh;
  require(rcBuildPolyMesh(&context, contours, DT_VERTS_PER_POLYGON, mesh), "polygons");
  if (mesh.npolys == 0) return;
  const std::unique_ptr<rcPolyMeshDetail, void (*)(rcPolyMeshDetail*)> detail(rcAllocPolyMeshDetail(),
                                                                              rcFreePolyMeshDetail);
  require(rcBuildPolyMeshDetail(&context, mesh, compact, 6 * body.cell, 0.2f, *detail), "detail");

  dtNavMeshCreateParams params = walkablePolygons(mesh);
  params.detailMeshes = detail->meshes;
  params.detailVerts = detail->verts;
  params.detailVertsCount = detail->nverts;
  params.detailTris = detail->tris;
  params.detailTriCount = detail->ntris;
  params.walkableHeight = body.height;
  params.walkableRadius = body.radius;
  params.walkableClimb = body.climb;
  params.tileX = x;
  params.tileY = z;
  rcVcopy(params.bmin, mesh.bmin);
  rcVcopy(params.bmax, mesh.bmax);
  params.cs = mesh.cs;
  params.ch = mesh.ch;
  params.buildBvTree = true;
  unsigned char* data = nullptr;
  int length = 0;
  require(dtCreateNavMeshData(&params, &data, &length), "tile data");
  require(dtStatusSucceed(navmesh.addTile(data, length, DT_TILE_FREE_DATA, 0, nullptr)), "adding a tile");
}

// Row by row, the triangles that come within `margin` of each tile.
inline std::vector<Level> sortIntoTiles(const Level& level, const dtNavMeshParams& grid, int columns, int rows,
                                        float margin) {
  std::vector<Level> tiles(columns * rows);
  const auto tileAt = [&](float along, int axis, int count) {
    return rcClamp<int>((along - grid.orig[axis]) / grid.tileWidth, 0, count - 1);
  };
  for (size_t first = 0; first < level.triangles.size(); first += 3) {
    float corners[9], min[3], max[3];
    for (int at = 0; at < 3; ++at) rcVcopy(&corners[3 * at], &level.vertices[3 * level.triangles[first + at]]);
    rcCalcBounds(corners, 3, min, max);
    for (int z = tileAt(min[2] - margin, 2, rows); z <= tileAt(max[2] + margin, 2, rows); ++z) {
      for (int x = tileAt(min[0] - margin, 0, columns); x <= tileAt(max[0] + margin, 0, columns); ++x) {
        Level& tile = tiles[z * columns + x];
        const int next = tile.triangles.size();
        tile.vertices.insert(tile.vertices.end(), corners, corners + 9);
        tile.triangles.insert(tile.triangles.end(), {next, next + 1, next + 2});
      }
    }
  }
  return tiles;
}

inline std::unique_ptr<dtNavMesh> bake(const Level& level, const Body& body, Tiling tiling) {
  float min[3], max[3];
  rcCalcBounds(level.vertices.data(), level.vertices.size() / 3, min, max);
  const bool isSolo = tiling.cells == 0;
  const float side = isSolo ? rcMax(max[0] - min[0], max[2] - min[2]) : tiling.cells * body.cell;
  const int columns = std::ceil((max[0] - min[0]) / side), rows = std::ceil((max[2] - min[2]) / side);
  dtNavMeshParams params{};
  rcVcopy(params.orig, min);
  params.tileWidth = params.tileHeight = side;
  params.maxTiles = columns * rows;
  // A reference has 22 bits for its tile and its polygon.
  params.maxPolys = (1 << 22) / dtNextPow2(params.maxTiles);
  auto navmesh = std::make_unique<dtNavMesh>();
  require(dtStatusSucceed(navmesh->init(&params)), "the navmesh");
  if (isSolo) {
    addTile(*navmesh, level, body, tiling, 0, 0, 0, min, max);
    return navmesh;
  }
  const int border = std::ceil(body.radius / body.cell - 1e-3f) + 3;
  const float margin = border * body.cell;
  const std::vector<Level> tiles = sortIntoTiles(level, params, columns, rows, margin);
  for (int z = 0; z < rows; ++z) {
    for (int x = 0; x < columns; ++x) {
      const float low[3] = {min[0] + x * side - margin, min[1], min[2] + z * side - margin};
      const float high[3] = {low[0] + side + 2 * margin, max[1], low[2] + side + 2 * margin};
      const Level& tile = tiles[z * columns + x];
      if (!tile.triangles.empty()) addTile(*navmesh, tile, body, tiling, border, x, z, low, high);
    }
  }
  return navmesh;
}

}  // namespace obj
