// Bakes a generated level into a folder, and streams it back as an engine would: with its own
// file reads, a camera, chunk meshes and an agent.
//
//     streaming FOLDER

#include <stdio.h>
#include <stdlib.h>

#include "wayworld.h"

static void check(WwStatus status) {
  if (status != WW_STATUS_OK) {
    fprintf(stderr, "%s\n", ww_last_error());
    exit(1);
  }
}

static void bake(const char *folder) {
  WwLevel level;
  WwBuilder builder;
  check(ww_level_generator(7, 128, 128, &level));
  check(ww_builder_new(level, NULL, &builder));
  check(ww_builder_write_pack(builder, folder));
  ww_builder_destroy(builder);
  ww_level_destroy(level);
}

// Stands in for the engine's asset system. Null if the file can't be read.
static uint8_t *read_file(const char *folder, const char *name, size_t *size) {
  char path[4096];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  FILE *file = fopen(path, "rb");
  if (!file) return NULL;
  fseek(file, 0, SEEK_END);
  long length = ftell(file);
  rewind(file);
  uint8_t *bytes = length > 0 ? malloc((size_t)length) : NULL;
  *size = bytes ? fread(bytes, 1, (size_t)length, file) : 0;
  fclose(file);
  return bytes;
}

// An engine would start a job for each request, and answer whenever that ends.
static void answer_requests(WwLevel pack, const char *folder) {
  char name[256];
  while (ww_level_take_request(pack, name, sizeof name, NULL) == WW_STATUS_OK && name[0]) {
    size_t size;
    uint8_t *bytes = read_file(folder, name, &size);
    check(bytes ? ww_level_deliver(pack, name, bytes, size)
                : ww_level_fail(pack, name, "it can't be read"));
    free(bytes);
  }
}

typedef struct {
  WwWorld world;
  WwChunkMesh mesh;
  uint32_t triangles;
  bool has_arrived;
} Game;

static void handle(Game *game, const WwEvent *event) {
  if (event->kind == WW_EVENT_KIND_GROUND_FOUND) {
    WwVector ground = event->position;
    WwCamera camera = ww_camera_default();
    camera.eye = (WwVector){ground.x - 20, ground.y + 25, ground.z - 20};
    camera.target = ground;
    check(ww_world_set_camera(game->world, event->watcher, &camera));

    WwAgent agent = ww_agent_default();
    WwAgentId id;
    check(ww_world_place_at(game->world, ground, &agent.place));
    check(ww_world_spawn(game->world, &agent, &id));
    WwGoal goal = {.kind = WW_GOAL_KIND_CLOSEST, .place = {100, agent.place.y, 90}};
    check(ww_world_go(game->world, id, &goal));
  } else if (event->kind == WW_EVENT_KIND_CHUNK_LOADED) {
    WwChunkMeshInfo info; // Then copy ww_chunk_mesh_positions and the rest to the GPU.
    check(ww_chunk_mesh_fill(game->mesh, event->chunk, &info, sizeof info));
    game->triangles += info.index_count / 3;
  } else if (event->kind == WW_EVENT_KIND_ARRIVED) {
    printf("Arrived at %d, %d, with %u triangles loaded\n", event->place.x, event->place.z,
           game->triangles);
    game->has_arrived = true;
  }
}

int main(int count, char **arguments) {
  if (count != 2) return fputs("usage: streaming FOLDER\n", stderr), 2;
  const char *folder = arguments[1];
  bake(folder);

  size_t size = 0;
  uint8_t *manifest = read_file(folder, "manifest.json", &size);
  WwLevel pack;
  check(ww_level_open_manifest(manifest, size, 0, &pack));
  free(manifest);

  WwWorldSettings settings = ww_world_settings_default();
  settings.loader_threads = 0; // This loop waits for no frame, so let the tick do the loading.
  WwBuilder builder;
  Game game = {0};
  check(ww_builder_new(pack, &settings, &builder));
  check(ww_builder_build(builder, &game.world));
  check(ww_chunk_mesh_new(game.world, &game.mesh));
  check(ww_world_watch_ground(game.world, 30, 30, NULL));

  WwEvent *events = NULL;
  size_t room = 0, happened;
  for (int tick = 0; tick < 5000 && !game.has_arrived; tick++) {
    check(ww_world_tick(game.world));
    answer_requests(pack, folder);
    check(ww_world_events(game.world, NULL, sizeof *events, 0, &happened));
    if (happened > room) {
      free(events);
      room = 2 * happened;
      if (!(events = malloc(room * sizeof *events))) return 1;
    }
    check(ww_world_events(game.world, events, sizeof *events, room, NULL));
    for (size_t at = 0; at < happened; at++) handle(&game, &events[at]);
  }

  free(events);
  ww_chunk_mesh_destroy(game.mesh);
  ww_world_destroy(game.world);
  ww_builder_destroy(builder);
  ww_level_destroy(pack);
  return game.has_arrived && game.triangles > 0 ? 0 : 1;
}
