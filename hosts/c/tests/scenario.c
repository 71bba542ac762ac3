// Prints what hosts/c/reference/src/scenario.rs does.

#include <inttypes.h>

#include "test.h"

static const uint64_t KEY = UINT64_C(1) << 63;
static WwWorldSettings common;
static int middle;
static uint8_t bytes[1 << 16];
static WwEvent events[4096];

static WwPlace in_yard(int x, int z) { return at(middle + x, z - middle); }

static size_t take(WwBytes made) {
  size_t count;
  OK(ww_bytes_read(made, bytes, sizeof bytes, &count));
  OK(ww_bytes_destroy(made));
  return count;
}

static WwBuilder yard(WwWorldSettings settings) {
  uint16_t tiles[48 * 48];
  for (int tile = 0; tile < 48 * 48; tile++) {
    int x = tile % 48 - 24, z = tile / 48 - 24;
    bool is_wall = x == 0 ? abs(z) != 10 : x % 7 == 0 && z % 5 == 0;
    tiles[tile] = is_wall ? WW_MATERIAL_WALL : WW_MATERIAL_GROUND;
  }
  WwLevel level;
  OK(ww_level_tile_map(48, tiles, COUNT(tiles), middle - 24, -middle - 24, (WwPalette){0}, &level));
  return builder_of(level, settings);
}

static void print_route(WwWorld world, WwRequest wanted) {
  WwSearch search;
  WwRouteInfo route;
  WwPlace places[512];
  OK(ww_search_new(world, &search));
  OK(ww_search_find_route(search, &wanted, &route, sizeof route));
  OK(ww_search_places(search, places, COUNT(places), NULL));
  OK(ww_search_destroy(search));
  printf("route %" PRId64, (int64_t)(route.cost * 1000));
  for (const WwPlace *place = places; place < places + route.place_count; place++) {
    printf(" %d,%d,%d", place->x, place->y, place->z);
  }
  puts("");
}

static void advance(WwWorld world, int ticks) {
  size_t all = 0, count;
  for (int tick = 0; tick < ticks; tick++) {
    OK(ww_world_tick(world));
    OK(ww_world_events(world, events, sizeof *events, COUNT(events), &count));
    all += count;
  }
  WwPose poses[64];
  WwWorldInfo info;
  uint64_t hash;
  double sum = 0;
  OK(ww_world_poses(world, 0.5, poses, sizeof *poses, COUNT(poses), &count));
  for (const WwPose *pose = poses; pose < poses + count; pose++) {
    sum = sum + pose->position.x + pose->position.y + pose->position.z;
  }
  OK(ww_world_info(world, &info, sizeof info));
  OK(ww_world_state_hash(world, &hash));
  printf("tick %" PRIu64 " hash %016" PRIx64 " events %zu poses %" PRId64 "\n", info.ticks, hash,
         all, (int64_t)(sum * 1000));
}

static WwDoorId furnish(WwWorld world) {
  WwDoor door = ww_door_default();
  WwDoorId id;
  door.keys = KEY;
  door.state = WW_DOOR_STATE_LOCKED;
  OK(ww_world_add_door(world, &(WwVolume){in_yard(0, -10), in_yard(0, -10)}, 1, &door, &id));
  WwLink link = ww_link_default();
  link.kind = WW_LINK_KIND_JUMP;
  link.from = in_yard(-3, 22);
  link.to = in_yard(3, 22);
  link.cost = 8;
  OK(ww_world_add_link(world, &link, NULL));
  OK(ww_world_paint(world, (WwVolume){in_yard(2, 8), in_yard(5, 12)}, 3, NULL));
  OK(ww_world_block(world, (WwBlock){.place = in_yard(-1, 9)}, NULL));
  return id;
}

static void print_routes(WwWorld world) {
  const WwRequest across = request(in_yard(-22, -19), goal(WW_GOAL_KIND_AT, in_yard(22, 3)));
  const WwPlace ends[] = {in_yard(22, 3), in_yard(9, 21)};
  WwRequest all[] = {across, across, across, across};
  all[1].exact = true;
  all[2].walker.keys = KEY;
  all[3].goal = (WwGoal){.kind = WW_GOAL_KIND_NEAREST, .places = ends, .places_count = 2};
  for (size_t each = 0; each < COUNT(all); each++) print_route(world, all[each]);
}

static void populate(WwWorld world) {
  WwAgentId last;
  for (int row = 0; row < 40; row++) {
    WwAgent agent = ww_agent_default();
    agent.place = in_yard(-20, row - 20);
    agent.walker.keys = row % 2 == 0 ? KEY : 0;
    agent.speed = 8;
    OK(ww_world_spawn(world, &agent, &last));
    const WwPlace end = in_yard(20, 20 - row);
    go(world, last, (WwGoal){.kind = WW_GOAL_KIND_WITHIN, .place = end, .range = 2});
  }
  WwCharacter troll = ww_character_default(), hero = troll;
  WwCommand attack = ww_command_default();
  WwSender sender;
  troll.boss = true;
  attack.action = WW_ACTION_MANUAL_ATTACK;
  OK(ww_world_spawn_character(world, &troll, (WwAgentId){0}, &hero.target));
  OK(ww_world_spawn_character(world, &hero, last, &attack.subject));
  OK(ww_sender_new(world, WW_SOURCE_UI, &sender));
  OK(ww_sender_send(sender, &attack));
  OK(ww_sender_destroy(sender));
}

static void crowd(WwLattice lattice, WwMovement movement, bool is_backwards) {
  WwWorldSettings settings = common;
  settings.movement = movement;
  settings.lattice = lattice;
  WwBuilder builder = yard(settings);
  WwWorld world;
  WwRegionKey regions[16];
  size_t count;
  OK(ww_builder_build(builder, &world));
  OK(ww_world_regions(world, regions, COUNT(regions), &count));
  for (size_t each = 0; each < count; each++) {
    OK(ww_world_load(world, &regions[is_backwards ? count - 1 - each : each], 1));
  }
  WwDoorId door = furnish(world);
  advance(world, 1);
  print_routes(world);
  populate(world);
  advance(world, 30);
  const WwVolume gap = {in_yard(0, 1), in_yard(0, 1)};
  OK(ww_world_edit(world, (WwEdit){WW_EDIT_KIND_TILE, gap, WW_MATERIAL_GROUND}));
  advance(world, 30);

  WwBytes save;
  OK(ww_world_save(world, NULL, &save));
  OK(ww_world_destroy(world));
  OK(ww_builder_restore(builder, bytes, take(save), &world));
  OK(ww_world_set_door(world, door, WW_DOOR_STATE_CLOSED));
  advance(world, 60);
  OK(ww_world_destroy(world));
  OK(ww_builder_destroy(builder));
}

static void exchange(WwWorld server, WwFeed feed, WwWorld client) {
  WwBytes delta;
  OK(ww_world_tick(server));
  OK(ww_feed_next(feed, in_yard(0, 0), 64, &delta));
  OK(ww_world_apply_delta(client, bytes, take(delta)));
  OK(ww_world_tick(client));
}

static void refusal(WwLattice lattice) {
  WwWorldSettings settings = common;
  settings.lattice = lattice;
  settings.all_loaded = true;
  WwWorld server = world_of(yard(settings));
  settings.role = WW_ROLE_CLIENT;
  WwWorld client = world_of(yard(settings));
  WwDoorId door;
  WwFeed feed;
  OK(ww_world_add_door(server, &(WwVolume){in_yard(0, -10), in_yard(0, -10)}, 1, NULL, &door));
  OK(ww_feed_new(server, spawn(server, in_yard(-5, -10)), &feed));
  exchange(server, feed, client);

  WwBytes proposal;
  WwCheck check;
  OK(ww_world_set_door(server, door, WW_DOOR_STATE_LOCKED));
  OK(ww_world_predict(client, &(WwGoal){.place = in_yard(5, -10)}, &proposal, NULL));
  OK(ww_feed_receive(feed, bytes, take(proposal), &check, sizeof check));
  EXPECT(check.fault == WW_FAULT_DOOR && check.door.bits == door.bits);
  printf("refused step %u at %d,%d\n", check.step, check.place.x, check.place.z);

  size_t count;
  exchange(server, feed, client);
  OK(ww_world_events(client, events, sizeof *events, COUNT(events), &count));
  for (const WwEvent *event = events; event < events + count; event++) {
    if (event->kind != WW_EVENT_KIND_CORRECTED) continue;
    printf("corrected to %d,%d for step %u\n", event->place.x, event->place.z, event->amount);
  }
  OK(ww_world_destroy(server));
  OK(ww_world_destroy(client));
  OK(ww_feed_destroy(feed));
}

static void print_sight(WwWorld world, WwWatcherId watcher) {
  WwChunkKey visible[512];
  WwChunkMesh mesh;
  WwBatches batches;
  size_t chunks, indices = 0, runs, props;
  OK(ww_world_visible(world, watcher, visible, COUNT(visible), &chunks));
  OK(ww_chunk_mesh_new(world, &mesh));
  for (size_t each = 0; each < chunks; each++) {
    WwChunkMeshInfo info;
    OK(ww_chunk_mesh_fill(mesh, visible[each], &info, sizeof info));
    indices += info.index_count;
  }
  OK(ww_batches_new(world, &batches));
  OK(ww_batches_fill(batches, visible, chunks, NULL, 0, 0, &runs));
  OK(ww_batches_instances(batches, NULL, 0, 0, &props));
  printf("chunks %zu indices %zu batches %zu props %zu\n", chunks, indices, runs, props);
  OK(ww_batches_destroy(batches));
  OK(ww_chunk_mesh_destroy(mesh));
}

static void countryside(void) {
  WwWorldSettings settings = common;
  WwLevel level;
  WwRecipe recipe;
  settings.all_loaded = true;
  OK(ww_level_generator(7, 64, 64, &level));
  WwBuilder builder = builder_of(level, settings);
  OK(ww_recipe_countryside(&recipe));
  OK(ww_builder_set_scatter(builder, recipe, 3));
  OK(ww_recipe_destroy(recipe));
  WwWorld world = world_of(builder);

  WwPlace from, to;
  OK(ww_world_snap_within(world, (WwVector){4, 60, 4}, 200, (WwWalker){0}, &from, NULL));
  OK(ww_world_snap_within(world, (WwVector){60, 60, 60}, 200, (WwWalker){0}, &to, NULL));
  print_route(world, request(from, goal(WW_GOAL_KIND_CLOSEST, to)));
  go(world, spawn(world, from), goal(WW_GOAL_KIND_CLOSEST, to));
  WwCamera camera = ww_camera_default();
  WwWatcherId watcher;
  camera.eye.y = from.y + 20;
  camera.aspect = 1.5;
  camera.radius_chunks = 4;
  OK(ww_world_position(world, to, &camera.target));
  OK(ww_world_watch_camera(world, &camera, &watcher));
  advance(world, 40);
  print_sight(world, watcher);
  OK(ww_world_destroy(world));
}

int main(int count, char **arguments) {
  EXPECT(count == 3);
  common = ww_world_settings_default();
  common.threads = (uint32_t)atoi(arguments[1]);
  common.loader_threads = 0;
  bool is_backwards = strcmp(arguments[2], "backwards") == 0;
  for (int run = 0; run < 4; run++) {
    WwLattice lattice = run % 2 == 0 ? WW_LATTICE_SQUARE : WW_LATTICE_HEX;
    middle = run < 2 ? 0 : 1000000000;
    crowd(lattice, WW_MOVEMENT_STEPPING, is_backwards);
    crowd(lattice, WW_MOVEMENT_STEERING, is_backwards);
    refusal(lattice);
  }
  countryside();
  EXPECT(ww_object_count() == 0);
  return 0;
}
