// What WebAssembly lacks: files, shards, tickets, times and the viewer. It takes a new folder's path.

#define _POSIX_C_SOURCE 200809L

#include <arpa/inet.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "test.h"

static void write_file(const char *name, const char *text) {
  FILE *file = fopen(name, "wb");
  EXPECT(file && fputs(text, file) >= 0 && !fclose(file));
}

static uint8_t contents[1 << 16];

static size_t read_file(const char *name) {
  FILE *file = fopen(name, "rb");
  EXPECT(file != NULL);
  size_t count = fread(contents, 1, sizeof contents, file);
  fclose(file);
  EXPECT(count < sizeof contents);
  return count;
}

static void a_text_map_means_what_its_file_does(void) {
  const char *map = "\xef\xbb\xbf.#~23\r\n\r\n 45789\r\n";
  WwLevel file, text = rows(map);
  write_file("map.txt", map);
  OK(ww_level_open("map.txt", NULL, NULL, NULL, NULL, NULL, &file));
  for (int i = 0; i < 10; i++) {
    uint16_t read, drawn;
    OK(ww_level_voxel(file, (WwPlace){i % 5, -1, i / 5}, &read));
    OK(ww_level_voxel(text, (WwPlace){i % 5, -1, i / 5}, &drawn));
    EXPECT(read == drawn && read != WW_MATERIAL_AIR);
  }
  OK(ww_level_destroy(file));
  OK(ww_level_destroy(text));
}

static void files_are_read_with_options_and_rules(void) {
  WwImportOptions options = ww_import_options_default();
  WwLevel level;
  char texts[256];
  double height;
  options.up = WW_UP_AXIS_Z;
  options.scale = 2;
  write_file("yard.obj", "v 0 0 1\nv 2 0 1\nv 2 -2 1\nv 0 -2 1\nv 0 0 9\no Floor\nf 1 2 3 4\no Sky\nf 2 3 5\n");
  FAILS(IO, ww_level_open("nowhere.obj", NULL, NULL, NULL, NULL, NULL, &level));
  OK(ww_level_open("yard.obj", &options, NULL, "Sky = ignore", NULL, NULL, &level));
  OK(ww_level_notes(level, texts, sizeof texts, NULL));
  EXPECT(strstr(texts, "Sky") != NULL);
  WwWorld world = whole_world(level);
  OK(ww_world_floor_height(world, V(3, 5, 3), ANYONE, &height, NULL));
  NEAR(height, 2, 0.02);
  OK(ww_world_destroy(world));

  WwRecipe recipe;
  write_file("rocks.csv", "asset,weight\nflint.glb,3\n");
  OK(ww_recipe_open("rocks.csv", (WwRecipe){0}, &recipe));
  OK(ww_recipe_warnings(recipe, texts, sizeof texts, NULL));
  EXPECT(strstr(texts, "flint.glb") != NULL);
  OK(ww_recipe_destroy(recipe));
}

static void levels_say_what_they_hold(void) {
  WwLevel level;
  WwPlace place, tile;
  char texts[512];
  write_file("hex.tmx", "<map orientation='hexagonal' staggeraxis='x' staggerindex='odd' width='3' height='2'"
                        " tilewidth='8' tileheight='8' hexsidelength='4'>"
                        "<tileset firstgid='1' name='t' tilewidth='8' tileheight='8' tilecount='1' columns='1'/>"
                        "<layer name='Floor' width='3' height='2'><data encoding='csv'>1,1,1,1,1,1</data></layer></map>");
  OK(ww_level_open("hex.tmx", NULL, NULL, NULL, NULL, NULL, &level));
  OK(ww_level_place_of_tile(level, 2, 1, &place));
  OK(ww_level_tile_of_place(level, place, &tile));
  EXPECT(place.x == 1 && place.z == 2 && tile.x == 2 && tile.y == 1);
  OK(ww_level_warnings(level, texts, sizeof texts, NULL));
  EXPECT(strstr(texts, "wall") != NULL);
  OK(ww_level_destroy(level));

  // Two rooms, and between them a doorway of 0.5 for a body of 0.6.
  WwPart floor, wall;
  WwNarrowGap gap;
  OK(ww_level_scene(NULL, (WwPalette){0}, &level));
  OK(ww_part_box(V(8, 1, 4), &floor));
  OK(ww_part_box(V(0.2, 3, 2), &wall));
  OK(ww_level_add_part(level, floor, V(4, -0.5, 2), UNTURNED, V(0, 0, 0)));
  for (int side = -1; side < 2; side += 2) OK(ww_level_add_part(level, wall, V(4, 1.5, 2 + 1.25 * side), UNTURNED, V(0, 0, 0)));
  WwBuilder builder = builder_of(level, all_loaded());
  OK(ww_builder_write_pack(builder, "rooms"));
  OK(ww_level_open_pack("rooms", &level));
  OK(ww_level_narrow_gaps(level, 0, &gap, sizeof gap, 1, NULL));
  NEAR(gap.position.x, 4, 0.5);
  OK(ww_level_destroy(level));
  OK(ww_builder_destroy(builder));
  OK(ww_part_destroy(floor));
  OK(ww_part_destroy(wall));

  static WwVolume doorways[1024];
  size_t count;
  uint16_t material;
  OK(ww_level_doorways(1, 0, 0, 1024, 1024, doorways, COUNT(doorways), &count));
  OK(ww_level_generator(1, 0, 0, &level));
  OK(ww_level_voxel(level, doorways[0].min, &material));
  EXPECT(count > 0 && material == WW_MATERIAL_AIR);
  OK(ww_level_destroy(level));
}

static void shards_join_into_a_pack(void) {
  WwBuilder builder = builder_of(rows("....#.."), all_loaded());
  WwBakeInfo info;
  WwLevel pack;
  WwIsland islands[2];
  OK(ww_builder_write_shard(builder, "pack", 0, 2, "v1", NULL, 0));
  EXPECT(ww_builder_join_shards("pack", 2, 0) != WW_STATUS_OK);
  OK(ww_builder_write_shard(builder, "pack", 1, 2, "v1", NULL, 0));
  OK(ww_builder_join_shards("pack", 2, 0));
  OK(ww_builder_bake(builder, "pack", 0, &info, sizeof info));
  EXPECT(info.baked == 0 && info.reused > 0);
  OK(ww_level_open_pack("pack", &pack));
  OK(ww_level_islands(pack, 0, islands, sizeof *islands, 2, NULL));
  EXPECT(islands[0].nodes == 4 && islands[1].nodes == 2);
  FAILS(INVALID, ww_level_add_door(pack, "late", (WwVector[]){{0, 0, 0}, {1, 1, 1}}, 2, NULL, false));
  OK(ww_level_destroy(pack));
  OK(ww_builder_destroy(builder));
}

static WwTicket next_ticket(WwWorld world) {
  WwTicket ticket = {0};
  for (int tick = 0; !ticket.handle; tick++) {
    EXPECT(tick < 20);
    OK(ww_world_tick(world));
    OK(ww_world_take_ticket(world, &ticket, NULL));
  }
  return ticket;
}

static void the_engine_loads_regions_by_tickets(void) {
  WwWorldSettings settings = ww_world_settings_default();
  settings.host_loads = true;
  settings.load_back_off = (WwBackOff){3, 3};
  for (int is_delivered = 0; is_delivered < 2; is_delivered++) {
    WwLevel pack;
    OK(ww_level_open_pack("pack", &pack));
    WwWorld world = world_of(builder_of(pack, settings));
    OK(ww_world_watch_player(world, V(1, 0, 0), NULL));
    WwTicket ticket = next_ticket(world);
    OK(ww_ticket_fail(ticket, "the disc is out"));
    FAILS(STALE, ww_ticket_run(ticket));
    OK(ww_ticket_destroy(ticket));
    EXPECT(await(world, WW_EVENT_KIND_REGION_LOAD_FAILED).retry_ticks == 3);

    char path[256] = "pack/";
    WwRegionKey key;
    ticket = next_ticket(world);
    OK(ww_ticket_region(ticket, &key));
    OK(ww_ticket_file(ticket, path + 5, sizeof path - 5, NULL));
    OK(is_delivered ? ww_ticket_deliver(ticket, contents, read_file(path)) : ww_ticket_run(ticket));
    OK(ww_ticket_destroy(ticket));
    EXPECT(await(world, WW_EVENT_KIND_REGION_LOADED).region.x == key.x);
    OK(ww_world_destroy(world));
  }
}

static void runs_and_saves_go_to_files(void) {
  WwBuilder plain = builder_of(rows("......"), all_loaded());
  WwBuilder recorded = builder_of(rows("......"), all_loaded());
  OK(ww_builder_set_recording(recorded, "corridor", "run.wrec"));
  WwWorld world = world_of(recorded), other;
  WwTickTimes times;
  uint64_t hash, again;
  go(world, spawn(world, at(0, 0)), goal(WW_GOAL_KIND_AT, at(5, 0)));
  for (int tick = 0; tick < 9; tick++) OK(ww_world_tick_timed(world, &times, sizeof times));
  EXPECT(times.movement > 0 && times.land > 0);
  OK(ww_world_state_hash(world, &hash));

  WwReplayInfo info;
  OK(ww_builder_replay(plain, contents, read_file("run.wrec"), &other));
  for (int tick = 0; tick < 9; tick++) OK(ww_world_replay_tick(other, &info, sizeof info));
  EXPECT(info.outcome == WW_REPLAYED_SAME && info.recorded_hash == hash && info.ticks == 9);
  OK(ww_world_destroy(other));

  OK(ww_world_save_to(world, "game.wsav", NULL));
  OK(ww_builder_restore(plain, contents, read_file("game.wsav"), &other));
  OK(ww_world_state_hash(other, &again));
  EXPECT(again == hash);
  OK(ww_world_destroy(other));
  OK(ww_world_destroy(world));
  OK(ww_builder_destroy(plain));
}

// The start of the answer of this program's own viewer, or nothing if it doesn't listen.
static const char *fetch(unsigned port, const char *host) {
  static char answer[16];
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons((uint16_t)port)};
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  int line = socket(AF_INET, SOCK_STREAM, 0);
  memset(answer, 0, sizeof answer);
  if (!connect(line, (struct sockaddr *)&address, sizeof address)) {
    dprintf(line, "GET / HTTP/1.1\r\nHost: %s:%u\r\n\r\n", host, port);
    EXPECT(recv(line, answer, 12, MSG_WAITALL) == 12);
  }
  close(line);
  return answer;
}

static void the_viewer_serves_its_page(void) {
  WwWorld world = whole_world(rows("...."));
  WwWorldInfo info;
  char url[128];
  unsigned port = 0;
  FAILS(INVALID, ww_world_attach_viewer(world, 0, NULL, "here", NULL));
  OK(ww_world_attach_viewer(world, 0, "My game", NULL, "desk.test, devkit.test"));
  FAILS(INVALID, ww_world_attach_viewer(world, 0, NULL, NULL, NULL));
  OK(ww_world_viewer_url(world, url, sizeof url, NULL));
  EXPECT(sscanf(url, "http://127.0.0.1:%u/", &port) == 1);
  OK(ww_world_tick(world));
  OK(ww_world_info(world, &info, sizeof info));
  EXPECT(info.ticks == 1);
  EXPECT(!strcmp(fetch(port, "devkit.test"), "HTTP/1.1 200"));
  EXPECT(!strcmp(fetch(port, "other.test"), "HTTP/1.1 403"));
  OK(ww_world_detach_viewer(world));
  OK(ww_world_viewer_url(world, url, sizeof url, NULL));
  EXPECT(!*url);
  OK(ww_world_destroy(world));
}

int main(int count, char **arguments) {
  EXPECT(count == 2 && !mkdir(arguments[1], 0700) && !chdir(arguments[1]));
  a_text_map_means_what_its_file_does();
  files_are_read_with_options_and_rules();
  levels_say_what_they_hold();
  shards_join_into_a_pack();
  the_engine_loads_regions_by_tickets();
  runs_and_saves_go_to_files();
  the_viewer_serves_its_page();
  EXPECT(ww_object_count() == 0);
  return 0;
}
