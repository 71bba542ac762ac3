// Bakes an OBJ level with Recast, as its demo's solo mesh does, and finds routes with Detour.
//
// Usage: mesh OBJ POINTS CELL HEIGHT RADIUS CLIMB SLOPE PAIRS
//
// POINTS has a line of X Y Z for each place to try. Those on the navmesh are paired in order.
// Prints the microseconds from file to navmesh, and then for each pair the numbers of its two
// points and the route's horizontal length, or -1 if there is none.

#include <DetourNavMeshQuery.h>

#include "navmesh.h"

using namespace obj;

namespace {

constexpr int kRounds = 3;
constexpr int kMaxPath = 4096;

struct Stand {
  int number;
  dtPolyRef poly;
  float at[3];
};

std::vector<Stand> readStands(const char* path, const dtNavMeshQuery& query, const Body& body) {
  std::ifstream file(path);
  std::vector<Stand> stands;
  const dtQueryFilter filter;
  const float reach[3] = {body.cell, body.climb, body.cell};
  float point[3];
  for (int number = 0; file >> point[0] >> point[1] >> point[2]; ++number) {
    Stand stand{number, 0, {}};
    query.findNearestPoly(point, reach, &filter, &stand.poly, stand.at);
    if (stand.poly != 0 && dtVdist2D(point, stand.at) < 1e-3f && std::fabs(point[1] - stand.at[1]) < body.climb) {
      stands.push_back(stand);
    }
  }
  return stands;
}

float routeLength(const dtNavMeshQuery& query, const Stand& from, const Stand& to) {
  const dtQueryFilter filter;
  std::vector<dtPolyRef> polys(kMaxPath);
  std::vector<float> corners(3 * kMaxPath);
  int count = 0;
  const dtStatus status = query.findPath(from.poly, to.poly, from.at, to.at, &filter, polys.data(), &count, kMaxPath);
  require(dtStatusSucceed(status) && !dtStatusDetail(status, DT_OUT_OF_NODES | DT_BUFFER_TOO_SMALL), "the search");
  if (polys[count - 1] != to.poly) return -1;
  query.findStraightPath(from.at, to.at, polys.data(), count, corners.data(), nullptr, nullptr, &count, kMaxPath);
  float length = 0;
  for (int corner = 1; corner < count; ++corner) length += dtVdist2D(&corners[3 * corner - 3], &corners[3 * corner]);
  return length;
}

}  // namespace

int main(int argc, char** argv) {
  require(argc == 9, "usage: mesh OBJ POINTS CELL HEIGHT RADIUS CLIMB SLOPE PAIRS;");
  const auto number = [&](int at) { return std::strtof(argv[at], nullptr); };
  const Body body{number(3), number(4), number(5), number(6), number(7)};
  std::unique_ptr<dtNavMesh> navmesh;
  double best = 1e30;
  for (int round = 0; round < kRounds; ++round) {
    best = rcMin(best, microseconds([&] { navmesh = bake(readLevel(argv[1]), body, Tiling{}); }));
  }
  std::printf("%f\n", best);

  dtNavMeshQuery query;
  require(dtStatusSucceed(query.init(navmesh.get(), 65535)), "the query");
  const std::vector<Stand> stands = readStands(argv[2], query, body);
  const size_t pairs = std::atoi(argv[8]);
  require(stands.size() >= 2 * pairs, "finding enough places to stand");
  for (size_t pair = 0; pair < pairs; ++pair) {
    const Stand &from = stands[2 * pair], &to = stands[2 * pair + 1];
    std::printf("%d %d %f\n", from.number, to.number, routeLength(query, from, to));
  }
}
