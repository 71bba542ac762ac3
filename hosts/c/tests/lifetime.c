// An editor's Play button: worlds are destroyed in mid-load and mid-search, and leave nothing.

#include <malloc.h>

#include "tasks.h"
#include "test.h"

typedef struct {
  WwWorld world;
  WwSearch search;
  WwAgentId agent;
} Play;

// It has four regions, of which one is loaded and three are on their way.
static Play play(uint32_t threads) {
  uint16_t tiles[16 * 16];
  for (size_t tile = 0; tile < COUNT(tiles); tile++) tiles[tile] = WW_MATERIAL_GROUND;
  for (int row = 0; row < 12; row++) tiles[16 * row + 9] = WW_MATERIAL_WALL;
  WwWorldSettings settings = ww_world_settings_default();
  WwLevel level;
  settings.threads = threads;
  settings.loader_threads = 2;
  settings.player_radius = 100;  // So that this small level streams.
  OK(ww_level_tile_map(16, tiles, COUNT(tiles), -4, -4, (WwPalette){0}, &level));
  Play made = {.world = world_of(builder_of(level, settings))};
  OK(ww_world_load(made.world, &(WwRegionKey){0, 0, 0}, 1));

  WwCamera camera = ww_camera_default();
  camera.eye.y = 9;
  camera.target.x = 9;
  camera.radius_chunks = 1;
  OK(ww_world_watch_camera(made.world, &camera, NULL));
  for (int row = 0; row < 4; row++) {
    made.agent = spawn(made.world, at(1, row));
    go(made.world, made.agent, goal(WW_GOAL_KIND_AT, at(row % 2 ? -3 : 11, 9)));
  }
  OK(ww_world_tick(made.world));
  OK(ww_world_tick(made.world));
  WwRegionState state;
  OK(ww_world_region_state(made.world, (WwRegionKey){-1, 0, 0}, &state));
  EXPECT(state == WW_REGION_STATE_LOADING);

  WwRequest far = request(at(0, 0), goal(WW_GOAL_KIND_AT, at(11, 7)));
  WwRouteInfo route;
  far.exact = true;
  OK(ww_search_new(made.world, &made.search));
  OK(ww_search_start(made.search, &far));
  OK(ww_search_advance(made.search, 1, &route, sizeof route));
  EXPECT(route.outcome == WW_OUTCOME_OUT_OF_BUDGET);
  return made;
}

static void stop(Play played) {
  OK(ww_world_destroy(played.world));
  FAILS(STALE, ww_world_tick(played.world));
  FAILS(STALE, ww_world_destroy(played.world));
  FAILS(STALE, ww_search_advance(played.search, 1, NULL, 0));
  OK(ww_search_destroy(played.search));
}

static size_t heap_bytes(void) {
  struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

static void two_go_on_side_by_side(void) {
  Play first = play(3), second = play(3);
  EXPECT(count_threads() > 6);
  FAILS(STALE, ww_world_stop(second.world, first.agent));
  stop(first);
  WwWorldInfo info = {0};
  for (int tick = 0; tick < 100000 && info.arrivals < 4; tick++) {
    OK(ww_world_tick(second.world));
    OK(ww_world_info(second.world, &info, sizeof info));
    if (info.agents_waiting > 0) usleep(1000);
  }
  EXPECT(info.arrivals == 4);
  stop(second);
}

int main(int count, char **arguments) {
  int rounds = count > 1 ? atoi(arguments[1]) : 100;
  size_t early = 0;
  for (int round = 0; round < rounds; round++) {
    stop(play((uint32_t)round % 4));
    EXPECT(has_threads(1));
    if (round == 7) early = heap_bytes();
  }
  // The allocator's caches and rayon's queues level off below this. Valgrind finds smaller leaks.
  EXPECT(heap_bytes() < early + (512 << 10));
  two_go_on_side_by_side();
  EXPECT(has_threads(1) && ww_object_count() == 0);
  return 0;
}
