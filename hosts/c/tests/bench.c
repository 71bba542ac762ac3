// Does what hosts/c/reference/src/bench.rs does.

#include <inttypes.h>
#include <time.h>

#include "test.h"

enum { SIDE = 256, ROUTES = 2000, AGENTS = 1000, TICKS = 200, ROUNDS = 5 };

static uint16_t tiles[SIDE * SIDE];
static WwPlace places[4096];
static WwPose poses[AGENTS];
static WwEvent events[4 * AGENTS];

static WwPlace numbered(int number) {
  int cell = number * 7919 % (SIDE * SIDE / 4);
  return at(cell % (SIDE / 2) * 2 + 1, cell / (SIDE / 2) * 2 + 1);
}

static double microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static double least(double a, double b) { return a < b ? a : b; }

int main(void) {
  for (int tile = 0; tile < SIDE * SIDE; tile++) {
    int x = tile % SIDE % 32, z = tile / SIDE % 32;
    tiles[tile] = (x == 0 && z > 8) || (z == 0 && x < 24) ? WW_MATERIAL_WALL : WW_MATERIAL_GROUND;
  }
  WwWorldSettings settings = ww_world_settings_default();
  WwLevel level;
  settings.all_loaded = true;
  settings.threads = 1;
  OK(ww_level_tile_map(SIDE, tiles, COUNT(tiles), 0, 0, (WwPalette){0}, &level));
  WwBuilder builder = builder_of(level, settings);
  double per_route = 1e300, per_tick = 1e300;
  size_t steps = 0, count;
  uint64_t hash = 0;
  for (int round = 0; round < ROUNDS; round++) {
    WwWorld world;
    WwSearch search;
    OK(ww_builder_build(builder, &world));
    OK(ww_search_new(world, &search));
    double start = microseconds();
    for (int each = 0; each < ROUTES; each++) {
      WwRequest wanted = request(numbered(each), goal(WW_GOAL_KIND_AT, numbered(each * 3 + ROUTES)));
      WwRouteInfo route;
      OK(ww_search_find_route(search, &wanted, &route, sizeof route));
      OK(ww_search_places(search, places, COUNT(places), &count));
      steps += count;
    }
    per_route = least(per_route, (microseconds() - start) / ROUTES);

    for (int each = 0; each < AGENTS; each++) {
      go(world, spawn(world, numbered(each)), goal(WW_GOAL_KIND_AT, numbered(each * 3 + ROUTES)));
    }
    start = microseconds();
    for (int tick = 0; tick < TICKS; tick++) {
      OK(ww_world_tick(world));
      OK(ww_world_poses(world, 0.5, poses, sizeof *poses, COUNT(poses), &count));
      OK(ww_world_events(world, events, sizeof *events, COUNT(events), &count));
    }
    per_tick = least(per_tick, (microseconds() - start) / TICKS);
    OK(ww_world_state_hash(world, &hash));
    OK(ww_search_destroy(search));
    OK(ww_world_destroy(world));
  }
  OK(ww_builder_destroy(builder));
  printf("%.2f %.1f %zu %016" PRIx64 "\n", per_route, per_tick, steps, hash);
  return 0;
}
