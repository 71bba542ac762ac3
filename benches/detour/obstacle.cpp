// Times dtTileCache moving a crate: removing it, adding it again, and updating until the navmesh
// is up to date. Prints the best tile side in cells, and its mean microseconds a move.
//
// Usage: obstacle OBJ MOVES CELL HEIGHT RADIUS CLIMB SLOPE CRATE PUSH
//
// MOVES has a line of X Y Z RADIANS for each pose of the crate's centre, and CRATE is its side.
// Every PUSH lines begin a push somewhere else, and that first move is not timed.

#include <DetourNavMeshQuery.h>

#include <memory>

#include "obj.h"
#include "tile_cache.h"

using namespace obj;

namespace {

constexpr int kRounds = 3;
// On smaller tiles the crate can touch more than the eight that an obstacle may.
constexpr int kTileSides[] = {12, 16, 24, 32, 48};

struct Pose {
  float center[3], radians;
};

// A level in a tile cache.
class CachedLevel {
 public:
  CachedLevel(const Level& level, const Body& body, int side) : body_(body) {
    float min[3], max[3];
    rcCalcBounds(level.vertices.data(), level.vertices.size() / 3, min, max);
    const int columns = std::ceil((max[0] - min[0]) / (side * body.cell));
    const int rows = std::ceil((max[2] - min[2]) / (side * body.cell));
    dtTileCacheParams params{};
    rcVcopy(params.orig, min);
    params.cs = body.cell;
    params.ch = body.cell * kHeightStepInCells;
    params.width = params.height = side;
    params.walkableHeight = body.height;
    params.walkableRadius = body.radius;
    params.walkableClimb = body.climb;
    params.maxSimplificationError = 1.3f;
    cache_ = std::make_unique<TileCache>(params, columns * rows);
    const int border = std::ceil(body.radius / body.cell) + 3;
    const float span = (side + 2 * border) * body.cell;
    for (int z = 0; z < rows; ++z) {
      for (int x = 0; x < columns; ++x) {
        const float low[3] = {min[0] + (x * side - border) * body.cell, min[1], min[2] + (z * side - border) * body.cell};
        const float high[3] = {low[0] + span, max[1] + body.height, low[2] + span};
        rcContext context(false);
        rcCompactHeightfield compact;
        rasterize(context, level, body, low, high, compact);
        cache_->addTile(compact, border, x, z);
      }
    }
    require(dtStatusSucceed(query_.init(&cache_->navmesh(), 64)), "the query");
  }

  // Detour doesn't grow a box by the body's radius, so that is done here.
  void move(const Pose& pose, float crate) {
    const float half[3] = {crate / 2 + body_.radius, crate / 2 + body_.climb, crate / 2 + body_.radius};
    require(dtStatusSucceed(cache_->obstacles().removeObstacle(crate_)), "removing the crate");
    require(dtStatusSucceed(cache_->obstacles().addBoxObstacle(pose.center, half, pose.radians, &crate_)), "adding the crate");
    cache_->update();
  }

  bool isOpenUnder(const Pose& pose, float crate) const {
    const float foot[3] = {pose.center[0], pose.center[1] - crate / 2, pose.center[2]};
    const float reach[3] = {0.01f, body_.climb, 0.01f};
    const dtQueryFilter filter;
    dtPolyRef poly = 0;
    float nearest[3];
    query_.findNearestPoly(foot, reach, &filter, &poly, nearest);
    return poly != 0 && dtVdist2D(foot, nearest) < 1e-3f;
  }

 private:
  Body body_;
  std::unique_ptr<TileCache> cache_;
  dtNavMeshQuery query_;
  dtObstacleRef crate_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  require(argc == 10, "usage: obstacle OBJ MOVES CELL HEIGHT RADIUS CLIMB SLOPE CRATE PUSH;");
  const auto number = [&](int at) { return std::strtof(argv[at], nullptr); };
  const Level level = readLevel(argv[1]);
  const Body body{number(3), number(4), number(5), number(6), number(7)};
  const float crate = number(8);
  const size_t push = std::atoi(argv[9]);
  std::vector<Pose> poses;
  std::ifstream file(argv[2]);
  for (Pose pose; file >> pose.center[0] >> pose.center[1] >> pose.center[2] >> pose.radians;) poses.push_back(pose);

  double best = 1e30;
  int bestSide = 0;
  for (const int side : kTileSides) {
    CachedLevel cached(level, body, side);
    for (int round = 0; round < kRounds; ++round) {
      std::chrono::duration<double, std::micro> spent{};
      size_t timed = 0, ignored = 0;
      for (size_t at = 0; at < poses.size(); ++at) {
        const auto start = std::chrono::steady_clock::now();
        cached.move(poses[at], crate);
        if (at % push == 0) continue;
        spent += std::chrono::steady_clock::now() - start;
        ++timed;
        ignored += cached.isOpenUnder(poses[at], crate);
      }
      // Tiles on which Detour has lost the crate don't count.
      if (ignored * 100 <= timed && spent.count() / timed < best) {
        best = spent.count() / timed;
        bestSide = side;
      }
    }
  }
  require(bestSide != 0, "closing the ground under the crate");
  std::printf("%d %f\n", bestSide, best);
}
