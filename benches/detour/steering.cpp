// Walks people across an OBJ level with DetourCrowd, 20 ticks a second at 1.4 m/s.
//
// Usage: steering OBJ TRIPS CELL lowest|best|separating TICKS REACH
//
// TRIPS has a line "x z x z radius" for each. With `lowest` it prints the microseconds of each tick.
// Otherwise it prints "x z" for each agent in each tick, until all have come within REACH of their
// goals. With a negative REACH those are removed then, and are printed as "nan nan".

#include "crowd.h"
#include "navmesh.h"

using namespace obj;

namespace {

struct Trip {
  float from[3], to[3], radius;
  bool hasArrived;
};

}  // namespace

int main(int argc, char** argv) {
  require(argc == 7, "usage: steering OBJ TRIPS CELL lowest|best|separating TICKS REACH;");
  const std::string quality = argv[4];
  const bool isTimed = quality == "lowest";
  const float reach = std::strtof(argv[6], nullptr);
  std::vector<Trip> trips;
  float widest = 0;
  std::ifstream file(argv[2]);
  for (float a, b, c, d, radius; file >> a >> b >> c >> d >> radius;) {
    trips.push_back({{a, 0, b}, {c, 0, d}, radius, false});
    widest = rcMax(widest, radius);
  }
  const Body body{std::strtof(argv[3], nullptr), 1.8f, 0.3f, 0.45f, 45};
  const Level level = readLevel(argv[1]);
  const std::unique_ptr<dtNavMesh> navmesh = bake(level, body, Tiling{});
  dtNavMeshQuery query;
  require(dtStatusSucceed(query.init(navmesh.get(), 65535)), "the query");
  dtCrowd crowd;
  require(crowd.init(trips.size(), widest, navmesh.get()), "the crowd");
  setAvoidance(crowd, !isTimed);
  for (const Trip& trip : trips) {
    // RecastDemo's values.
    dtCrowdAgentParams agent{};
    agent.radius = trip.radius;
    agent.height = body.height;
    agent.maxAcceleration = 8;
    agent.maxSpeed = 1.4f;
    agent.collisionQueryRange = trip.radius * 12;
    agent.pathOptimizationRange = trip.radius * 30;
    agent.separationWeight = 2;
    agent.updateFlags = DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OBSTACLE_AVOIDANCE;
    if (!isTimed) agent.updateFlags |= DT_CROWD_OPTIMIZE_VIS | DT_CROWD_OPTIMIZE_TOPO;
    if (quality == "separating") agent.updateFlags |= DT_CROWD_SEPARATION;
    supplyPath(crowd, query, crowd.addAgent(trip.from, &agent), trip.to);
  }

  size_t arrivals = 0;
  for (int tick = 0; tick < std::atoi(argv[5]) && arrivals < trips.size(); ++tick) {
    for (size_t at = 0; at < trips.size() && !isTimed; ++at) {
      const dtCrowdAgent& agent = *crowd.getAgent(at);
      std::printf("%.4f %.4f ", agent.active ? agent.npos[0] : NAN, agent.active ? agent.npos[2] : NAN);
      // The margin keeps the printed position within reach too.
      if (trips[at].hasArrived || dtVdist2D(agent.npos, trips[at].to) > std::fabs(reach) - 1e-3f) continue;
      trips[at].hasArrived = true;
      ++arrivals;
      if (reach < 0) crowd.removeAgent(at);
    }
    const double time = microseconds([&] { crowd.update(0.05f, nullptr); });
    if (isTimed) std::printf("%f ", time);
  }
}
