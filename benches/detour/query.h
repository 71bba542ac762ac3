// Times Detour from point to point: the two nearest polygons, the path and the straight path.

#pragma once

#include <DetourCommon.h>
#include <DetourNavMesh.h>
#include <DetourNavMeshQuery.h>
#include <DetourNode.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <vector>

#include "common.h"

namespace query {

constexpr int kMaxPath = 8192;
constexpr int kMaxNodes = 65535;
constexpr int kPasses = 5;

struct Pair {
  float from[3];
  float to[3];
};

// The file has a line of X Y Z X Y Z for each pair.
inline std::vector<Pair> readPairs(const char* path) {
  std::ifstream file(path);
  std::vector<Pair> pairs;
  for (Pair p; file >> p.from[0] >> p.from[1] >> p.from[2] >> p.to[0] >> p.to[1] >> p.to[2];) pairs.push_back(p);
  return pairs;
}

class Finder {
 public:
  // `reach` is the half size of the box in which a point's polygon is looked for.
  Finder(const dtNavMesh& navmesh, std::array<float, 3> reach, int nodes) : reach_(reach) {
    require(dtStatusSucceed(query_.init(&navmesh, nodes)), "the query");
  }

  // Whether there is a whole path.
  bool find(const Pair& pair) {
    dtPolyRef start = 0, end = 0;
    int polygons = 0;
    query_.findNearestPoly(pair.from, reach_.data(), &filter_, &start, snapped_.from);
    query_.findNearestPoly(pair.to, reach_.data(), &filter_, &end, snapped_.to);
    if (start == 0 || end == 0) return false;
    query_.findPath(start, end, snapped_.from, snapped_.to, &filter_, path_.data(), &polygons, kMaxPath);
    if (polygons == 0 || path_[polygons - 1] != end) return false;
    query_.findStraightPath(snapped_.from, snapped_.to, path_.data(), polygons, corners_.data(), nullptr, nullptr,
                            &cornerCount_, kMaxPath);
    return true;
  }

  // The last path's horizontal length, with the way from each point to the navmesh.
  double length(const Pair& pair) const {
    double sum = dtVdist2D(pair.from, snapped_.from) + dtVdist2D(pair.to, snapped_.to);
    for (int at = 1; at < cornerCount_; ++at) sum += dtVdist2D(&corners_[3 * at - 3], &corners_[3 * at]);
    return sum;
  }

  int nodesUsed() const { return query_.getNodePool()->getNodeCount(); }

 private:
  dtNavMeshQuery query_;
  dtQueryFilter filter_;
  std::array<float, 3> reach_;
  Pair snapped_{};
  std::vector<dtPolyRef> path_ = std::vector<dtPolyRef>(kMaxPath);
  std::vector<float> corners_ = std::vector<float>(3 * kMaxPath);
  int cornerCount_ = 0;
};

inline size_t bytesOf(const dtNavMesh& navmesh) {
  size_t bytes = 0;
  for (int at = 0; at < navmesh.getMaxTiles(); ++at) bytes += sizeof(dtMeshTile) + navmesh.getTile(at)->dataSize;
  return bytes;
}

// Prints the microseconds of the bake and the navmesh's bytes. Then, for each of the first `wanted`
// pairs that have a path, prints its number, its length and its median microseconds in warm passes.
inline void answer(const dtNavMesh& navmesh, double bakeTime, std::array<float, 3> reach, const std::vector<Pair>& pairs,
                   size_t wanted) {
  struct Answer {
    size_t number;
    double length;
    std::array<double, kPasses> times;
  };
  std::vector<Answer> answers;
  Finder roomy(navmesh, reach, kMaxNodes);
  int nodes = 16;
  for (size_t number = 0; number < pairs.size() && answers.size() < wanted; ++number) {
    if (!roomy.find(pairs[number])) continue;
    answers.push_back({number, roomy.length(pairs[number]), {}});
    nodes = std::max(nodes, roomy.nodesUsed());
  }
  // Each search clears a hash table of a quarter of the pool's size, so the largest pool is not the
  // quickest. Four times the need gives a bucket to each node.
  Finder finder(navmesh, reach, std::min(4 * nodes, kMaxNodes));
  for (const Answer& one : answers) require(finder.find(pairs[one.number]), "a search in the smaller pool");
  for (int pass = 0; pass < kPasses; ++pass) {
    for (Answer& one : answers) one.times[pass] = microseconds([&] { finder.find(pairs[one.number]); });
  }
  std::printf("%f %zu\n", bakeTime, bytesOf(navmesh));
  for (Answer& one : answers) {
    std::sort(one.times.begin(), one.times.end());
    std::printf("%zu %f %f\n", one.number, one.length, one.times[kPasses / 2]);
  }
}

}  // namespace query
