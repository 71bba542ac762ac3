// Reads an OBJ level, and rasterizes it for a body.

#pragma once

#include <Recast.h>

#include <cmath>
#include <fstream>
#include <string>
#include <vector>

#include "common.h"

namespace obj {

// The demo has 0.2 at a cell of 0.3. A quarter of a cell keeps rounding from deciding steps.
constexpr float kHeightStepInCells = 0.25f;

struct Body {
  float cell, height, radius, climb, slope;
};

struct Level {
  std::vector<float> vertices;
  std::vector<int> triangles;
};

inline Level readLevel(const char* path) {
  std::ifstream file(path);
  Level level;
  for (std::string line; std::getline(file, line);) {
    char* rest = &line[0] + (line.empty() ? 0 : 1);
    if (line.rfind("v ", 0) == 0) {
      for (int axis = 0; axis < 3; ++axis) level.vertices.push_back(std::strtof(rest, &rest));
    } else if (line.rfind("f ", 0) == 0) {
      std::vector<int> face;
      while (const long index = std::strtol(rest, &rest, 10)) {
        face.push_back(index - 1);
        while (*rest != 0 && *rest != ' ') ++rest;
      }
      for (size_t last = 2; last < face.size(); ++last) {
        level.triangles.insert(level.triangles.end(), {face[0], face[last - 1], face[last]});
      }
    }
  }
  require(!level.triangles.empty(), "reading the level");
  return level;
}

// Finds where the body can stand in the box from `min` to `max`.
inline void rasterize(rcContext& context, const Level& level, const Body& body, const float* min, const float* max,
                      rcCompactHeightfield& compact) {
  const int vertices = level.vertices.size() / 3;
  const int triangles = level.triangles.size() / 3;
  const float step = body.cell * kHeightStepInCells;
  const int height = std::ceil(body.height / step - 1e-3f);
  const int climb = std::floor(body.climb / step + 1e-3f);
  int width = 0, depth = 0;
  rcCalcGridSize(min, max, body.cell, &width, &depth);
  rcHeightfield field;
  require(rcCreateHeightfield(&context, field, width, depth, min, max, body.cell, step), "heightfield");
  std::vector<unsigned char> areas(triangles);
  rcMarkWalkableTriangles(&context, body.slope, level.vertices.data(), vertices, level.triangles.data(),
                          triangles, areas.data());
  require(rcRasterizeTriangles(&context, level.vertices.data(), vertices, level.triangles.data(),
                               areas.data(), triangles, field, climb),
          "rasterising");
  rcFilterLowHangingWalkableObstacles(&context, climb, field);
  rcFilterLedgeSpans(&context, height, climb, field);
  rcFilterWalkableLowHeightSpans(&context, height, field);
  require(rcBuildCompactHeightfield(&context, height, climb, field, compact), "compaction");
  require(rcErodeWalkableArea(&context, std::ceil(body.radius / body.cell - 1e-3f), compact), "erosion");
}

}  // namespace obj
