// dtTileCache at its quickest: layers are not compressed, and scratch memory is a bump allocator.

#pragma once

#include <DetourCommon.h>
#include <DetourNavMesh.h>
#include <DetourNavMeshBuilder.h>
#include <DetourTileCache.h>
#include <DetourTileCacheBuilder.h>

#include <cstring>
#include <vector>

#include "common.h"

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

// A tile cache with its navmesh.
class TileCache {
 public:
  // `params` needs all but its limits.
  TileCache(dtTileCacheParams params, int tiles) {
    constexpr int kLayersPerTile = 4;
    params.maxTiles = dtNextPow2(tiles * kLayersPerTile);
    // An obstacle that touches no tile never gives its slot back.
    params.maxObstacles = 128;
    require(dtStatusSucceed(cache_.init(&params, &allocator_, &copier_, &process_)), "the cache");
    dtNavMeshParams meshParams{};
    rcVcopy(meshParams.orig, params.orig);
    meshParams.tileWidth = meshParams.tileHeight = params.width * params.cs;
    meshParams.maxTiles = params.maxTiles;
    meshParams.maxPolys = (1 << 22) / params.maxTiles;
    require(dtStatusSucceed(navmesh_.init(&meshParams)), "the navmesh");
  }

  dtTileCache& obstacles() { return cache_; }
  const dtNavMesh& navmesh() const { return navmesh_; }

  // Rebuilds the tiles that obstacles have changed.
  void update() {
    for (bool done = false; !done;) require(dtStatusSucceed(cache_.update(0, &navmesh_, &done)), "the update");
  }

  void addTile(rcCompactHeightfield& compact, int border, int x, int z) {
    rcContext context(false);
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

 private:
  Copier copier_;
  BumpAllocator allocator_;
  AllWalkable process_;
  dtTileCache cache_;
  dtNavMesh navmesh_;
};
