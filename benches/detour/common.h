// What every program here needs: a check, a clock and Recast's ways to partition.

#pragma once

#include <DetourNavMeshBuilder.h>
#include <Recast.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>

inline void require(bool done, const char* what) {
  if (done) return;
  std::fprintf(stderr, "%s failed\n", what);
  std::exit(1);
}

template <typename Work>
double microseconds(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

// How a level is cut into polygons.
struct Tiling {
  // The side of a tile in cells, or 0 for one solo mesh.
  int cells = 0;
  bool watershed = true;
  // Whether walls are split into edges of at most 12 m, as in Recast's demo.
  bool splitsWalls = true;

  // From three arguments: CELLS watershed|monotone split|whole.
  static Tiling parse(char* const* words) {
    return {std::atoi(words[0]), std::string(words[1]) == "watershed", std::string(words[2]) == "split"};
  }

  void partition(rcContext& context, rcCompactHeightfield& compact, int border, int leastArea) const {
    if (watershed) require(rcBuildDistanceField(&context, compact), "the distance field");
    const auto build = watershed ? rcBuildRegions : rcBuildRegionsMonotone;
    require(build(&context, compact, border, leastArea, 20 * 20), "regions");
  }
};

// Flags every polygon as walkable, and starts the parameters of a tile with them.
inline dtNavMeshCreateParams walkablePolygons(rcPolyMesh& mesh) {
  for (int poly = 0; poly < mesh.npolys; ++poly) mesh.flags[poly] = 1;
  dtNavMeshCreateParams params{};
  params.verts = mesh.verts;
  params.vertCount = mesh.nverts;
  params.polys = mesh.polys;
  params.polyAreas = mesh.areas;
  params.polyFlags = mesh.flags;
  params.polyCount = mesh.npolys;
  params.nvp = mesh.nvp;
  return params;
}
