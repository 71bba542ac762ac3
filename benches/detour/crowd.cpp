// Times DetourCrowd's update on a Moving AI map. Paths are found and handed over outside the
// timing. Prints the mean microseconds of a tick, and the share of agents that got anywhere.
//
// Usage: crowd MAP TRIPS TICKS

#include <DetourCommon.h>
#include <DetourCrowd.h>
#include <DetourNavMeshQuery.h>

#include <chrono>

#include "grid.h"

using namespace grid;

namespace {

constexpr int kMaxPath = 255;
constexpr float kRadius = 0.4f;

void supplyPath(dtCrowd& crowd, const dtNavMeshQuery& query, int index, const float* goal) {
  dtCrowdAgent* agent = crowd.getEditableAgent(index);
  const float extent[3] = {2, 4, 2};
  dtPolyRef end = 0, path[kMaxPath];
  float target[3];
  int count = 0;
  query.findNearestPoly(goal, extent, crowd.getFilter(0), &end, target);
  if (end == 0 || agent->corridor.getFirstPoly() == 0) return;
  query.findPath(agent->corridor.getFirstPoly(), end, agent->npos, target, crowd.getFilter(0), path,
                 &count, kMaxPath);
  if (count == 0) return;
  query.closestPointOnPoly(path[count - 1], goal, agent->targetPos, nullptr);
  agent->corridor.setCorridor(agent->targetPos, path, count);
  agent->boundary.reset();
  agent->targetRef = path[count - 1];
  agent->targetState = DT_CROWDAGENT_TARGET_VALID;
}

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
  // The lowest quality of avoidance that RecastDemo offers, and no optimising of paths.
  dtObstacleAvoidanceParams avoidance = *crowd.getObstacleAvoidanceParams(0);
  avoidance.velBias = 0.5f;
  avoidance.adaptiveDivs = 5;
  avoidance.adaptiveRings = 2;
  avoidance.adaptiveDepth = 1;
  crowd.setObstacleAvoidanceParams(0, &avoidance);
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
