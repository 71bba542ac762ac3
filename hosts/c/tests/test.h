#ifndef TEST_H
#define TEST_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "wayworld.h"

static inline void expect(bool holds, const char *claim, const char *file, int line) {
  if (holds) return;
  fprintf(stderr, "%s:%d: not so: %s\nThe last error: %s\n", file, line, claim, ww_last_error());
  exit(1);
}

#define EXPECT(claim) expect((claim), #claim, __FILE__, __LINE__)
#define OK(call) EXPECT((call) == WW_STATUS_OK)
#define FAILS(status, call) EXPECT((call) == WW_STATUS_##status)
#define NEAR(value, wanted, within) EXPECT((value) > (wanted) - (within) && (value) < (wanted) + (within))
#define COUNT(array) (sizeof(array) / sizeof *(array))

static inline WwPlace at(int x, int z) {
  WwPlace place = {x, 0, z};
  return place;
}

static inline WwGoal goal(WwGoalKind kind, WwPlace place) {
  WwGoal made = {kind, place, 0, NULL, 0};
  return made;
}

// cppcheck-suppress passedByValue ; C has no references.
static inline WwRequest request(WwPlace from, WwGoal to) {
  WwRequest made = ww_request_default();
  made.from = from;
  made.goal = to;
  return made;
}

static inline WwAgentId spawn(WwWorld world, WwPlace place) {
  WwAgent agent = ww_agent_default();
  WwAgentId id;
  agent.place = place;
  OK(ww_world_spawn(world, &agent, &id));
  return id;
}

static inline void go(WwWorld world, WwAgentId agent, WwGoal to) {
  OK(ww_world_go(world, agent, &to));
}

// It destroys the level.
static inline WwBuilder builder_of(WwLevel level, WwWorldSettings settings) {
  WwBuilder builder;
  OK(ww_builder_new(level, &settings, &builder));
  OK(ww_level_destroy(level));
  return builder;
}

// It destroys the builder.
static inline WwWorld world_of(WwBuilder builder) {
  WwWorld world;
  OK(ww_builder_build(builder, &world));
  OK(ww_builder_destroy(builder));
  return world;
}

#ifndef __cplusplus
#define V(x, y, z) ((WwVector){x, y, z})
#define UNTURNED ((WwRotation){0})
#define ANYONE ((WwWalker){0})

static inline WwWorldSettings all_loaded(void) {
  WwWorldSettings settings = ww_world_settings_default();
  settings.all_loaded = true;
  settings.threads = 1;
  return settings;
}

static inline WwLevel rows(const char *map) {
  WwLevel level;
  OK(ww_level_from_rows(map, &level));
  return level;
}

// It destroys the level.
static inline WwWorld whole_world(WwLevel level) {
  return world_of(builder_of(level, all_loaded()));
}

// Ticks until an event of this kind, and gives that.
static inline WwEvent await(WwWorld world, WwEventKind kind) {
  static WwEvent happened[4096];
  for (int tick = 0;; tick++) {
    size_t count;
    EXPECT(tick < 600);
    OK(ww_world_tick(world));
    OK(ww_world_events(world, happened, sizeof *happened, COUNT(happened), &count));
    for (size_t i = 0; i < count; i++) {
      EXPECT(happened[i].kind != WW_EVENT_KIND_OTHER);
      if (happened[i].kind == kind) return happened[i];
    }
  }
}
#endif

#endif
