// Times dtTileCache moving a crate: removing it, adding it again, and updating until the navmesh
// is up to date. Layers are not compressed and scratch memory is a bump allocator, which is the
// quickest that it gets. Prints the best tile side in cells, and its mean microseconds a move.
//
// Usage: obstacle OBJ MOVES CELL HEIGHT RADIUS CLIMB SLOPE CRATE PUSH
//
// MOVES has a line of X Y Z RADIANS for each pose of the crate's centre, and CRATE is its side.
// Every PUSH lines begin a push somewhere else, and that first move is not timed.

#include <DetourCommon.h>
#include <DetourNavMesh.h>
#include <DetourNavMeshBuilder.h>
#include <DetourNavMeshQuery.h>
#include <DetourTileCache.h>
#include <DetourTileCacheBuilder.h>

#include <chrono>
#include <cstring>

#include "obj.h"

using namespace obj;

namespace {

constexpr int kRounds = 3;
constexpr int kLayersPerTile = 4;
// On smaller tiles the crate can touch more than the eight that an obstacle may.
constexpr int kTileSides[] = {12, 16, 24, 32, 48};

struct Pose {
  float center[3], radians;
};

struct Copier : dtTileCacheCompressor {
  int maxCompressedSize(const int size) override { return size; }
  dtStatus compress(const unsigned char* from, const int size, unsigned char* to, const int, int* written) override {
    std::memcpy(to, from, *written = size);
    return DT_SUCCESS;
  }
  dtStatus decompress(const unsigned char* from, const int size, unsigned char* to, const int room, int* written) override {
    return compress(from, size, to, room, written);
  }
};

struct BumpAllocator : dtTileCacheAlloc {
  std::vector<unsigned char> memory = std::vector<unsigned char>(1 << 20);
  size_t used = 0;
  void reset() override { used = 0; }
  void* alloc(const size_t size) override {
    void* start = &memory[used];
    used += (size + 15) & ~size_t{15};
    require(used < memory.size(), "scratch memory");
    return start;
  }
  void free(void*) override {}
};

struct AllWalkable : dtTileCacheMeshProcess {
  void process(dtNavMeshCreateParams* params, unsigned char*, unsigned short* flags) override {
    for (int poly = 0; poly < params->polyCount; ++poly) flags[poly] = 1;
  }
};

// A level in a tile cache, with its navmesh.
class CachedLevel {
 public:
  CachedLevel(const Level& level, const Body& body, int side) : body_(body), side_(side) {
    rcCalcBounds(level.vertices.data(), level.vertices.size() / 3, min_, max_);
    const int columns = std::ceil((max_[0] - min_[0]) / (side * body.cell));
    const int rows = std::ceil((max_[2] - min_[2]) / (side * body.cell));
    dtTileCacheParams params{};
    rcVcopy(params.orig, min_);
    params.cs = body.cell;
    params.ch = body.cell * kHeightStepInCells;
    params.width = params.height = side;
    params.walkableHeight = body.height;
    params.walkableRadius = body.radius;
    params.walkableClimb = body.climb;
    params.maxSimplificationError = 1.3f;
    params.maxTiles = dtNextPow2(columns * rows * kLayersPerTile);
    // An obstacle that touches no tile never gives its slot back.
    params.maxObstacles = 128;
    require(dtStatusSucceed(cache_.init(&params, &allocator_, &copier_, &process_)), "the cache");
    dtNavMeshParams meshParams{};
    rcVcopy(meshParams.orig, min_);
    meshParams.tileWidth = meshParams.tileHeight = side * body.cell;
    meshParams.maxTiles = params.maxTiles;
    meshParams.maxPolys = (1 << 22) / params.maxTiles;
    require(dtStatusSucceed(navmesh_.init(&meshParams)), "the navmesh");
    for (int z = 0; z < rows; ++z) {
      for (int x = 0; x < columns; ++x) addLayers(level, x, z);
    }
    require(dtStatusSucceed(query_.init(&navmesh_, 64)), "the query");
  }

  // Detour doesn't grow a box by the body's radius, so that is done here.
  void move(const Pose& pose, float crate) {
    const float half[3] = {crate / 2 + body_.radius, crate / 2 + body_.climb, crate / 2 + body_.radius};
    require(dtStatusSucceed(cache_.removeObstacle(crate_)), "removing the crate");
    require(dtStatusSucceed(cache_.addBoxObstacle(pose.center, half, pose.radians, &crate_)), "adding the crate");
    for (bool done = false; !done;) require(dtStatusSucceed(cache_.update(0, &navmesh_, &done)), "the update");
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
  void addLayers(const Level& level, int x, int z) {
    rcContext context(false);
    const int border = std::ceil(body_.radius / body_.cell) + 3;
    const float span = (side_ + 2 * border) * body_.cell;
    const float min[3] = {min_[0] + (x * side_ - border) * body_.cell, min_[1], min_[2] + (z * side_ - border) * body_.cell};
    const float max[3] = {min[0] + span, max_[1] + body_.height, min[2] + span};
    rcCompactHeightfield compact;
    rasterize(context, level, body_, min, max, compact);
    rcHeightfieldLayerSet layers;
    require(rcBuildHeightfieldLayers(&context, compact, border, compact.walkableHeight, layers), "layers");
    for (int index = 0; index < layers.nlayers; ++index) {
      const rcHeightfieldLayer& layer = layers.layers[index];
      dtTileCacheLayerHeader header{};
      header.magic = DT_TILECACHE_MAGIC;
      header.version = DT_TILECACHE_VERSION;
      header.tx = x;
      header.ty = z;
      header.tlayer = index;
      dtVcopy(header.bmin, layer.bmin);
      dtVcopy(header.bmax, layer.bmax);
      header.width = layer.width;
      header.height = layer.height;
      header.minx = layer.minx;
      header.maxx = layer.maxx;
      header.miny = layer.miny;
      header.maxy = layer.maxy;
      header.hmin = layer.hmin;
      header.hmax = layer.hmax;
      unsigned char* data = nullptr;
      int length = 0;
      require(dtStatusSucceed(dtBuildTileCacheLayer(&copier_, &header, layer.heights, layer.areas, layer.cons, &data, &length)),
              "packing a layer");
      require(dtStatusSucceed(cache_.addTile(data, length, DT_COMPRESSEDTILE_FREE_DATA, nullptr)), "adding a layer");
    }
    require(dtStatusSucceed(cache_.buildNavMeshTilesAt(x, z, &navmesh_)), "building a tile");
  }

  Body body_;
  int side_;
  float min_[3], max_[3];
  Copier copier_;
  BumpAllocator allocator_;
  AllWalkable process_;
  dtTileCache cache_;
  dtNavMesh navmesh_;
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
