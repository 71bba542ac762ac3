// Picks, a game's own chunks and terrain, questions and batches.

#include "test.h"

static void a_picker_picks_as_rusts_does(void) {
  WwCollection both[2];
  WwEntry heavy = ww_entry_default();
  uint32_t low, fern;
  heavy.weight = 9;
  OK(ww_collection_new("forest", NULL, both));
  OK(ww_collection_new("shrubs", NULL, both + 1));
  OK(ww_collection_add_asset(both[0], "oak.glb", &heavy, NULL));
  OK(ww_collection_add_subcollection(both[0], "shrubs", NULL, &low));
  OK(ww_collection_set_entry_category(both[0], low, "low"));
  OK(ww_collection_add_entry_tag(both[0], low, "undergrowth"));
  OK(ww_collection_add_asset(both[1], "fern.glb", NULL, &fern));
  OK(ww_collection_add_entry_tag(both[1], fern, "green"));
  OK(ww_collection_add_socket(both[1], fern, "tip", V(0, 1, 0), UNTURNED, V(0, 0, 0), NULL));

  WwRecipe recipe;
  WwPicker picker;
  OK(ww_recipe_new(&recipe));
  FAILS(INVALID, ww_recipe_add_collections(recipe, both, 1));
  OK(ww_recipe_add_collections(recipe, both, 2));
  OK(ww_picker_new(recipe, "forest", 7, NULL, NULL, WW_ON_UNKNOWN_SKIP, &picker));
  static uint64_t ids[10000], picks[10000];
  uint64_t oak, pick;
  int oaks = 0;
  for (size_t i = 0; i < COUNT(ids); i++) ids[i] = i;
  OK(ww_recipe_pick(recipe, "forest", 0, &oak));
  OK(ww_picker_pick_ids(picker, ids, COUNT(ids), picks, COUNT(picks), NULL));
  for (size_t i = 0; i < COUNT(ids); i++) oaks += picks[i] == oak;
  EXPECT(oaks == 8983);

  char texts[512];
  size_t count;
  WwPickPoint point = {.id = 42};
  FAILS(TOO_SMALL, ww_picker_tags(picker, point, 0, "low", NULL, texts, 6, &count));
  OK(ww_picker_tags(picker, point, 0, "low", NULL, texts, sizeof texts, &count));
  EXPECT(count == sizeof "green\0undergrowth" && !memcmp(texts, "green\0undergrowth", count));
  WwSocketPoint tip;
  OK(ww_picker_pick(picker, point, "low", NULL, &pick, NULL));
  OK(ww_recipe_pick_sockets(recipe, pick, 42, V(3, 0, 0), UNTURNED, V(2, 2, 2), &tip, sizeof tip, 1, NULL));
  EXPECT(tip.transform.position.x == 3 && tip.transform.position.y == 2);
  OK(ww_recipe_collection_map(recipe, texts, sizeof texts, NULL));
  OK(ww_recipe_unpack(recipe, texts, &pick, 1, picks, 1, NULL));
  EXPECT(picks[0] == pick);
  OK(ww_picker_destroy(picker));
  OK(ww_recipe_destroy(recipe));
  OK(ww_collection_destroy(both[0]));
  OK(ww_collection_destroy(both[1]));
}

static void a_map_culls_a_games_own_chunks(void) {
  uint8_t opaque[4096];
  WwChunk rock;
  WwChunkMap map;
  WwDrawSet seen;
  memset(opaque, 1, sizeof opaque);
  OK(ww_chunk_from_opacity(opaque, sizeof opaque, &rock));
  OK(ww_chunk_map_new(0, &map));
  OK(ww_draw_set_new(&seen));
  for (int x = 1; x < 5; x++) OK(ww_chunk_map_insert(map, (WwChunkKey){x, 0, 0}, rock));
  WwCamera camera = ww_camera_default();
  WwChunkKey chunks[4];
  size_t count;
  bool is_seen;
  camera.eye = V(8, 8, 8);
  camera.target = V(24, 8, 8);
  OK(ww_chunk_map_cull(map, &camera, seen, NULL));
  OK(ww_draw_set_chunks(seen, chunks, 4, &count));
  EXPECT(count == 1 && chunks[0].x == 1);
  OK(ww_draw_set_sees(seen, (WwBounds){{40, 7, 7}, {41, 9, 8}}, &is_seen));
  EXPECT(!is_seen);
  OK(ww_draw_set_destroy(seen));
  OK(ww_chunk_map_destroy(map));
  OK(ww_chunk_destroy(rock));
}

typedef struct {
  int run, releases;
} Stairs;

// Stairs that rise along X. Nothing can be read west of the origin.
static int32_t read_stairs(void *context, int32_t x, int32_t z, WwColumnSpan *spans, uint32_t capacity) {
  (void)z;
  for (uint32_t i = 0; i < 256 && i < capacity; i++) {
    int32_t top = (16 * x + (int32_t)i % 16) / ((const Stairs *)context)->run;
    spans[i] = (WwColumnSpan){-1, top, WW_MATERIAL_GROUND, (uint8_t)(i % 16), (uint8_t)(i / 16), 0};
  }
  return x < 0 ? -1 : 256;
}

static void release_stairs(void *context) {
  ((Stairs *)context)->releases++;
}

static void a_world_is_baked_from_a_callback(void) {
  Stairs stairs = {4, 0};
  WwTerrainSettings settings = ww_terrain_settings_default();
  WwLevel level;
  WwPlace place;
  settings.width = 20;
  FAILS(INVALID, ww_level_custom(read_stairs, release_stairs, &stairs, &settings, (WwPalette){0}, &level));
  EXPECT(stairs.releases == 1);
  settings.depth = 4;
  OK(ww_level_custom(read_stairs, release_stairs, &stairs, &settings, (WwPalette){0}, &level));
  OK(ww_level_add_door(level, "gate", (WwVector[]){{9, 2, 0}, {10, 4, 4}}, 2, NULL, true));
  WwWorld world = whole_world(level);
  OK(ww_world_top_floor(world, 19, 3, ANYONE, &place, NULL));
  EXPECT(place.y == 4 && stairs.releases == 1);
  go(world, spawn(world, at(0, 0)), goal(WW_GOAL_KIND_AT, place));
  EXPECT(await(world, WW_EVENT_KIND_STUCK).stuck.reason == WW_STUCK_REASON_DOOR);
  OK(ww_world_destroy(world));
  EXPECT(stairs.releases == 2);
}

static void a_streamer_loads_on_its_thread_or_by_orders(void) {
  Stairs stairs = {4, 0};
  WwLevel level;
  WwStreamer streamer;
  WwHoldId hold;
  uint16_t material;
  OK(ww_level_custom(read_stairs, NULL, &stairs, NULL, (WwPalette){0}, &level));
  OK(ww_streamer_new(level, NULL, &streamer));
  OK(ww_streamer_hold(streamer, (WwVolume){{8, 0, 0}, {8, 0, 0}}, &hold));
  OK(ww_streamer_settle(streamer));
  OK(ww_streamer_voxel(streamer, (WwPlace){8, 1, 0}, &material, NULL));
  EXPECT(material == WW_MATERIAL_GROUND);

  WwChunkOrder order;
  WwChunkReply reply;
  size_t count;
  OK(ww_streamer_move_hold(streamer, hold, (WwVolume){{40, 0, 0}, {40, 0, 0}}));
  OK(ww_streamer_update(streamer));
  OK(ww_streamer_take_orders(streamer, NULL, 0, 0, &count));
  FAILS(TOO_SMALL, ww_streamer_take_orders(streamer, &order, sizeof order, 0, &count));
  OK(ww_streamer_take_orders(streamer, &order, sizeof order, 1, &count));
  EXPECT(count == 1 && order.request.chunk.x == 2);
  OK(ww_chunk_reply_read(order.request, level, &reply));
  OK(ww_streamer_receive(streamer, reply));
  OK(ww_chunk_reply_destroy(reply));
  OK(ww_streamer_update(streamer));
  OK(ww_streamer_voxel(streamer, (WwPlace){40, 9, 0}, &material, NULL));
  EXPECT(material == WW_MATERIAL_GROUND);
  order.request.chunk.x = INT32_MAX;
  FAILS(LIMIT, ww_chunk_reply_read(order.request, level, &reply));

  OK(ww_streamer_move_hold(streamer, hold, (WwVolume){{-8, 0, 0}, {-8, 0, 0}}));
  FAILS(IO, ww_streamer_settle(streamer));
  OK(ww_streamer_destroy(streamer));
  OK(ww_level_destroy(level));
}

static void questions_and_batches(void) {
  WwWorldSettings settings = all_loaded();
  settings.threads = 2;
  WwWorld world = world_of(builder_of(rows(".........\n...##.##."), settings));
  WwSearch search;
  WwVector spot, wolf = {0.5, 0, 0.5};
  OK(ww_search_new(world, &search));
  OK(ww_search_hide(search, V(2.5, 0, 0.5), &wolf, 1, 5, ANYONE, &spot, NULL));
  EXPECT(spot.x == 5.5 && spot.z == 1.5);

  WwQuery queries[40];
  WwRouteInfo routes[40];
  for (int i = 0; i < 40; i++) queries[i] = (WwQuery){.from = wolf, .to = {i % 9 + 0.5, 0, 0.5}};
  OK(ww_search_find_routes(search, queries, 40));
  OK(ww_search_batch(search, routes, sizeof *routes, 40, NULL));
  for (int i = 0; i < 40; i++) EXPECT(routes[i].cost == i % 9);
  OK(ww_search_destroy(search));
  OK(ww_world_destroy(world));
}

int main(void) {
  a_picker_picks_as_rusts_does();
  a_map_culls_a_games_own_chunks();
  a_world_is_baked_from_a_callback();
  a_streamer_loads_on_its_thread_or_by_orders();
  questions_and_batches();
  EXPECT(ww_object_count() == 0);
  return 0;
}
