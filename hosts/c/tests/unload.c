// An editor loads the library, plays, and unloads it again, on a thread that then ends.

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "tasks.h"
#include "wayworld.h"

#define CALL(name, ...) require(__extension__((__typeof__(&name))dlsym(library, #name))(__VA_ARGS__) == WW_STATUS_OK, #name)

static void require(bool holds, const char *what) {
  if (holds) return;
  fprintf(stderr, "This failed: %s\n", what);
  exit(1);
}

static void *play(void *path) {
  void *library = dlopen(path, RTLD_NOW);
  require(library != NULL, "dlopen");
  WwLevel level = {0};
  WwBuilder builder = {0};
  WwWorld world = {0};
  CALL(ww_level_generator, 7, 32, 32, &level);
  CALL(ww_builder_new, level, NULL, &builder);
  CALL(ww_builder_build, builder, &world);
  CALL(ww_world_watch_ground, world, 9, 9, NULL);
  for (int tick = 0; tick < 3; tick++) CALL(ww_world_tick, world);
  require(count_threads() > 2, "starting threads");
  CALL(ww_world_destroy, world);
  CALL(ww_builder_destroy, builder);
  CALL(ww_level_destroy, level);
  require(dlclose(library) == 0, "dlclose");
  return NULL;
}

int main(int count, char **arguments) {
  require(count == 2, "naming the library");
  for (int round = 0; round < 3; round++) {
    pthread_t thread;
    require(!pthread_create(&thread, NULL, play, arguments[1]) && !pthread_join(thread, NULL), "a thread");
    require(has_threads(1), "ending threads");
  }
  return 0;
}
