// Times Detour's routes on a Moving AI map: the nearest polygons, the path and the straight path.
// Prints the mean microseconds of a query over five warm passes, and then each route's length,
// or 0 if it falls short of its goal.
//
// Usage: route MAP TRIPS TILE_CELLS VOXELS_PER_CELL monotone|watershed

#include <DetourNavMeshQuery.h>

#include <chrono>

#include "grid.h"

using namespace grid;

namespace {

constexpr int kMaxPath = 8192;
constexpr int kPasses = 5;

struct Buffers {
  std::vector<dtPolyRef> path = std::vector<dtPolyRef>(kMaxPath);
  std::vector<float> points = std::vector<float>(3 * kMaxPath);
};

// Gives the number of points.
int findRoute(const dtNavMeshQuery& query, const Trip& trip, Buffers& buffers) {
  const dtQueryFilter filter;
  const float extent[3] = {1, 2, 1};
  dtPolyRef start = 0, end = 0;
  float from[3], to[3];
  int polygons = 0, points = 0;
  query.findNearestPoly(trip.from, extent, &filter, &start, from);
  query.findNearestPoly(trip.to, extent, &filter, &end, to);
  if (start == 0 || end == 0) return 0;
  query.findPath(start, end, from, to, &filter, buffers.path.data(), &polygons, kMaxPath);
  if (polygons == 0 || buffers.path[polygons - 1] != end) return 0;
  query.findStraightPath(from, to, buffers.path.data(), polygons, buffers.points.data(), nullptr,
                         nullptr, &points, kMaxPath);
  return points;
}

}  // namespace

int main(int argc, char** argv) {
  require(argc == 6, "usage: route MAP TRIPS TILE_CELLS VOXELS_PER_CELL PARTITION;");
  const std::vector<Trip> trips = readTrips(argv[2]);
  dtNavMesh navmesh;
  build(navmesh, readMap(argv[1]),
        {std::atoi(argv[3]), std::atoi(argv[4]), std::string(argv[5]) == "watershed"});
  dtNavMeshQuery query;
  require(dtStatusSucceed(query.init(&navmesh, 65535)), "the query");
  Buffers buffers;
  std::string lengths;
  for (const Trip& trip : trips) {
    double length = 0;
    for (int at = findRoute(query, trip, buffers) - 1; at > 0; --at) {
      length += dtVdist2D(&buffers.points[3 * at], &buffers.points[3 * at - 3]);
    }
    lengths += " " + std::to_string(length);
  }
  const auto start = std::chrono::steady_clock::now();
  for (int pass = 0; pass < kPasses; ++pass) {
    for (const Trip& trip : trips) findRoute(query, trip, buffers);
  }
  const std::chrono::duration<double, std::micro> spent = std::chrono::steady_clock::now() - start;
  std::printf("%f%s\n", spent.count() / kPasses / trips.size(), lengths.c_str());
}
