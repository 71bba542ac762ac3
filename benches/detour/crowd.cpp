// Times DetourCrowd's update on a Moving AI map. Paths are found and handed over outside the
// timing. Prints the mean microseconds of a tick, and the share of agents that got anywhere.
//
// Usage: crowd MAP TRIPS TICKS

#include <chrono>

#include "crowd.h"
#include "grid.h"

using namespace grid;

namespace {

constexpr float kRadius = 0.4f;

}  // namespace

int main(int argc, char** argv) {
  require(argc == 4, "usage: crowd MAP TRIPS TICKS;");
  const Map map = readMap(argv[1]);
  const std::vector<Trip> trips = readTrips(argv[2]);
  const int ticks = std::atoi(argv[3]), count = static_cast<int>(trips.size());
  dtNavMesh navmesh;
  build(navmesh, map, Tiling{64, false, false});
  dtNavMeshQuery query;
  require(dtStatusSucceed(query.init(&navmesh, 65535)), "the query");
  dtCrowd crowd;
  require(crowd.init(count, kRadius, &navmesh), "the crowd");
  setAvoidance(crowd, false);
  dtCrowdAgentParams agent{};
  agent.radius = kRadius;
  agent.height = kHeight;
  agent.maxAcceleration = 8;
  agent.maxSpeed = 4;
  agent.collisionQueryRange = kRadius * 12;
  agent.updateFlags = DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OBSTACLE_AVOIDANCE;
  for (const Trip& trip : trips) supplyPath(crowd, query, crowd.addAgent(trip.from, &agent), trip.to);

  const auto start = std::chrono::steady_clock::now();
  for (int tick = 0; tick < ticks; ++tick) crowd.update(0.05f, nullptr);
  const std::chrono::duration<double, std::micro> spent = std::chrono::steady_clock::now() - start;
  int moved = 0;
  for (int at = 0; at < count; ++at) moved += dtVdist2D(crowd.getAgent(at)->npos, trips[at].from) > 3;
  std::printf("%f %f\n", spent.count() / ticks, static_cast<double>(moved) / count);
}
