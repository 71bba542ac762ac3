// The conventions at the top of the header, and the calls that only native hosts have.

#include <math.h>
#include <pthread.h>

#include "test.h"

static WwWorld corridor(void) {
  WwLevel level;
  OK(ww_level_from_rows("........\n.######.\n........", &level));
  return world_of(builder_of(level, all_loaded()));
}

static void handles_and_ids_are_checked(void) {
  WwWorld world = corridor(), other = corridor();
  WwSearch search;
  OK(ww_search_new(world, &search));
  FAILS(STALE, ww_world_tick((WwWorld){search.handle}));
  FAILS(STALE, ww_world_destroy((WwWorld){search.handle}));
  FAILS(STALE, ww_world_tick((WwWorld){0}));
  FAILS(STALE, ww_world_tick((WwWorld){UINT64_MAX}));
  OK(ww_world_destroy((WwWorld){0}));

  // Each is the first of its kind in its world.
  WwAgentId agent = spawn(world, at(0, 0));
  WwDoorId door;
  spawn(other, at(0, 0));
  OK(ww_world_add_door(world, &(WwVolume){at(3, 0), at(3, 0)}, 1, NULL, &door));
  FAILS(STALE, ww_world_stop(other, agent));
  EXPECT(strstr(ww_last_error(), "another world"));
  FAILS(STALE, ww_world_remove_door(world, (WwDoorId){agent.bits}));
  FAILS(STALE, ww_world_stop(world, (WwAgentId){agent.bits + 999}));
  OK(ww_world_remove_door(world, door));
  OK(ww_world_add_door(world, &(WwVolume){at(3, 0), at(3, 0)}, 1, NULL, NULL));
  FAILS(STALE, ww_world_set_door(world, door, WW_DOOR_STATE_CLOSED));

  OK(ww_world_destroy(world));
  OK(ww_world_destroy(other));
  OK(ww_search_destroy(search));
}

static void points_are_taken(void) {
  WwWorld world = corridor();
  WwVector from = {0.25, 0, 0.75}, to = {7.75, 0, 0.25}, waypoints[8];
  WwSearch search;
  WwRouteInfo info;
  size_t count;
  OK(ww_search_new(world, &search));
  OK(ww_search_find_between(search, from, to, (WwWalker){0}, false, &info, sizeof info));
  OK(ww_search_waypoints(search, waypoints, 8, &count));
  EXPECT(count == 2 && waypoints[0].z == from.z && waypoints[1].x == to.x);
  WwPathInfo path;
  OK(ww_search_find_path(search, to, from, (WwWalker){0}, &path, sizeof path));
  OK(ww_search_corners(search, waypoints, 8, &count));
  EXPECT(path.outcome == WW_OUTCOME_FOUND && path.length > 7.5 && path.length < 7.6);
  EXPECT(count == 2 && waypoints[0].x == to.x && waypoints[1].z == from.z);

  WwAgentId agent;
  WwPose pose;
  OK(ww_world_spawn_at(world, from, (WwWalker){0}, 0, &agent));
  OK(ww_world_go_to(world, agent, to, false));
  for (int tick = 0; tick < 50; tick++) OK(ww_world_tick(world));
  OK(ww_world_pose(world, agent, 1, &pose, sizeof pose));
  EXPECT(pose.position.x == to.x && pose.position.z == to.z);
  FAILS(INVALID, ww_world_teleport_to(world, agent, (WwVector){NAN, 0, 0}));

  WwVolume places;
  OK(ww_world_volume_of(world, from, to, &places));
  EXPECT(places.min.x == 0 && places.max.x == 7 && places.max.z == 0);
  OK(ww_search_destroy(search));
  OK(ww_world_destroy(world));
}

static void queries_and_changes_take_points(void) {
  WwWorld world = corridor();
  WwVector west = {0.25, 0, 0.25}, east = {7.75, 0, 0.25}, south = {4.25, 0, 2.25}, picked;
  const WwWalker anyone = {0};
  WwSearch search;
  WwRay ray;
  WwReach reach;
  WwRouteInfo route;
  WwFlow flow;
  WwBlockId block;
  bool yes;
  size_t count;
  OK(ww_search_new(world, &search));
  OK(ww_world_cast_ray_between(world, west, south, anyone, &ray, sizeof ray));
  EXPECT(ray.kind == WW_RAY_KIND_STOPPED && ray.point.z < 1 && ray.point.z > 0.999);
  EXPECT(ray.point.x < 1.75 && ray.point.x > 1.749);
  OK(ww_search_within_cost_at(search, west, 1, anyone, NULL, 0, &count));
  OK(ww_search_random_point(search, west, 0, 1, anyone, &picked, &yes));
  EXPECT(count == 3 && yes && picked.x == 0.5);
  OK(ww_search_flow_field_to_points(search, &east, 1, 99, WW_GOAL_KIND_AT, 0, anyone));
  OK(ww_search_flow_at(search, west, &flow, &yes));
  EXPECT(yes && flow.point.x == 1.5 && flow.cost == 7);
  OK(ww_search_start_to_points(search, west, &east, 1, WW_GOAL_KIND_WITHIN, 2, anyone, true));
  OK(ww_search_advance(search, UINT32_MAX, &route, sizeof route));
  EXPECT(route.cost == 5);

  OK(ww_world_line_of_sight_between(world, west, east, anyone, &yes));
  EXPECT(yes);
  OK(ww_world_block_at(world, (WwVector){3.5, 0, 0.5}, WW_BLOCK_KIND_NODE, 0, &block));
  OK(ww_world_line_of_sight_between(world, west, east, anyone, &yes));
  EXPECT(!yes);
  OK(ww_world_unblock(world, block));
  OK(ww_world_block_box(world, (WwVector){3, 0, 0}, (WwVector){4, 2, 3}, NULL));
  OK(ww_search_reach_points(search, west, &east, 1, WW_GOAL_KIND_AT, 0, anyone, &reach, sizeof reach));
  EXPECT(reach.kind == WW_REACH_KIND_UNREACHABLE);
  OK(ww_world_add_link_between(world, west, south, NULL, NULL));
  OK(ww_world_tick(world));

  WwAgentId agent = spawn(world, at(1, 0));
  WwVector tour[] = {east, south};
  WwPose pose;
  FAILS(INVALID, ww_world_go_to_points(world, agent, tour, 2, WW_GOAL_KIND_AT, 0));
  OK(ww_world_go_to_points(world, agent, tour, 2, WW_GOAL_KIND_NEAREST, 0));
  OK(ww_world_walk_through(world, agent, tour, 2));
  OK(ww_world_set_occupant_at(world, (WwOccupant){WW_OCCUPANT_KIND_ENTITY, 7}, (WwVector){2, 0, 2}));
  // The link is a ladder, which is climbed at half speed.
  for (int tick = 0; tick < 110; tick++) OK(ww_world_tick(world));
  OK(ww_world_pose(world, agent, 1, &pose, sizeof pose));
  OK(ww_world_occupants_around(world, south, 2, NULL, 0, 0, &count));
  EXPECT(pose.position.x == south.x && pose.position.z == south.z && count == 2);
  OK(ww_search_destroy(search));
  OK(ww_world_destroy(world));
}

static double cost_along_the_top(WwSearch search) {
  WwRequest across = request(at(0, 0), goal(WW_GOAL_KIND_AT, at(7, 0)));
  WwRouteInfo route;
  OK(ww_search_find_route(search, &across, &route, sizeof route));
  return route.cost;
}

static void obstacles_come_move_and_go(void) {
  const float fin[] = {0, -1, -0.4f, 0, -1, 0.4f, 0, 1, 0};
  const uint32_t triangle[] = {0, 1, 2};
  WwWorld world = corridor();
  WwSearch search;
  WwObstacle obstacle = ww_obstacle_default();
  WwObstacleId id;
  WwTransform now;
  OK(ww_search_new(world, &search));
  obstacle.position = (WwVector){3.5, 1, 0.5};
  obstacle.scale = (WwVector){0.9, 1, 0.9};
  for (int shape = WW_SHAPE_BOX; shape <= WW_SHAPE_MESH; shape++) {
    size_t numbers = shape >= WW_SHAPE_CONVEX ? COUNT(fin) : 0;
    obstacle.shape = (WwShape)shape;
    OK(ww_world_add_obstacle(world, &obstacle, fin, numbers, triangle, 3, &id));
    EXPECT(cost_along_the_top(search) == 11);
    OK(ww_world_move_obstacle(world, id, (WwVector){3.5, 1, 2.5}, (WwRotation){0}, (WwVector){0}));
    OK(ww_world_tick(world));
    EXPECT(cost_along_the_top(search) == 7);
    OK(ww_world_obstacle_transform(world, id, &now));
    EXPECT(now.position.z == 2.5 && now.rotation.w == 1 && now.scale.x == 0.9);
    OK(ww_world_move_obstacle(world, id, obstacle.position, now.rotation, now.scale));
    EXPECT(cost_along_the_top(search) == 11);
    OK(ww_world_remove_obstacle(world, id));
    OK(ww_world_tick(world));
    EXPECT(cost_along_the_top(search) == 7);
    FAILS(STALE, ww_world_remove_obstacle(world, id));
  }
  FAILS(STALE, ww_world_remove_obstacle(world, (WwObstacleId){0}));
  FAILS(INVALID, ww_world_add_obstacle(world, &obstacle, fin, 8, triangle, 3, NULL));
  FAILS(INVALID, ww_world_add_obstacle(world, &obstacle, fin, 6, triangle, 3, NULL));
  EXPECT(strstr(ww_last_error(), "no vertex 2"));
  obstacle.shape = WW_SHAPE_BOX;
  FAILS(INVALID, ww_world_add_obstacle(world, &obstacle, fin, 9, NULL, 0, NULL));
  OK(ww_search_destroy(search));
  OK(ww_world_destroy(world));
}

static bool crosses_the_gap(WwWorld world, WwSearch search) {
  WwVector west = {1, 0, 2}, east = {11, 0, 2};
  WwReach reach;
  OK(ww_world_tick(world));
  OK(ww_search_reach_points(search, west, &east, 1, WW_GOAL_KIND_AT, 0, (WwWalker){0}, &reach, sizeof reach));
  return reach.kind == WW_REACH_KIND_REACHABLE;
}

static void parts_make_a_scene_and_come_and_go(void) {
  const float corners[] = {0, 0, 0, 0, 0, 4, 4, 0, 4, 4, 0, 0}, heights[25] = {0};
  const uint32_t triangles[] = {0, 1, 2, 0, 2, 3};
  const WwRotation unturned = {0};
  const WwVector unscaled = {0}, gap = {4, 0, 0};
  WwLevel scene, heightmap;
  WwPart deck, ground;
  WwPartId id;
  WwSearch search;
  OK(ww_level_heightmap(5, heights, COUNT(heights), NULL, NULL, 0, (WwPalette){0}, &heightmap));
  OK(ww_part_from_level(heightmap, &ground));
  FAILS(INVALID, ww_part_mesh(corners, 9, triangles, COUNT(triangles), &deck));
  OK(ww_part_mesh(corners, COUNT(corners), triangles, COUNT(triangles), &deck));
  OK(ww_level_scene(NULL, (WwPalette){0}, &scene));
  OK(ww_level_add_part(scene, ground, (WwVector){0}, unturned, unscaled));
  OK(ww_level_add_part(scene, deck, (WwVector){8, 0, 0}, unturned, unscaled));
  FAILS(INVALID, ww_level_add_part(heightmap, deck, gap, unturned, unscaled));
  WwWorldSettings settings = ww_world_settings_default();
  settings.all_loaded = true;
  WwWorld world = world_of(builder_of(scene, settings));
  OK(ww_search_new(world, &search));
  EXPECT(!crosses_the_gap(world, search));

  OK(ww_world_add_part(world, deck, gap, unturned, unscaled, &id));
  EXPECT(crosses_the_gap(world, search));
  OK(ww_world_move_part(world, id, gap, unturned, (WwVector){0.5, 1, 1}));
  EXPECT(!crosses_the_gap(world, search));

  WwObstacle bridge = ww_obstacle_default();
  WwObstacleId bridge_id;
  bridge.position = (WwVector){7, -0.5, 2};
  bridge.box_size = (WwVector){3, 1, 2};
  bridge.walkable = true;
  OK(ww_world_add_obstacle(world, &bridge, NULL, 0, NULL, 0, &bridge_id));
  EXPECT(crosses_the_gap(world, search));
  FAILS(STALE, ww_world_remove_part(world, (WwPartId){bridge_id.bits}));
  FAILS(STALE, ww_world_remove_obstacle(world, (WwObstacleId){id.bits}));
  OK(ww_world_remove_part(world, id));
  FAILS(STALE, ww_world_remove_part(world, id));
  OK(ww_part_set_material(deck, "jam"));
  FAILS(INVALID, ww_world_add_part(world, deck, gap, unturned, unscaled, NULL));
  EXPECT(!crosses_the_gap(world, search));
  OK(ww_part_destroy(deck));
  OK(ww_part_destroy(ground));
  OK(ww_level_destroy(heightmap));
  OK(ww_search_destroy(search));
  OK(ww_world_destroy(world));
}

static void bad_input_is_refused(void) {
  WwWorld world = corridor();
  WwLevel level = {7};
  WwAgent agent = {0};
  WwGoal wrong = {.kind = (WwGoalKind)99}, none = {.kind = WW_GOAL_KIND_NEAREST, .places_count = 2};
  WwAgentId id = spawn(world, at(0, 0));
  FAILS(INVALID, ww_world_spawn(world, NULL, NULL));
  FAILS(INVALID, ww_world_spawn(world, &agent, NULL));
  FAILS(INVALID, ww_world_go(world, id, &wrong));
  EXPECT(strcmp(ww_last_error(), "99 is no WwGoalKind") == 0);
  FAILS(INVALID, ww_world_go(world, id, &none));
  FAILS(INVALID, ww_world_set_speed(world, id, NAN));
  FAILS(LIMIT, ww_world_teleport(world, id, at(INT32_MAX, 0)));
  FAILS(LIMIT, ww_world_walk(world, id, &wrong.place, SIZE_MAX));
  FAILS(INVALID, ww_world_block(world, (WwBlock){WW_BLOCK_KIND_EDGE, at(0, 0), 8}, NULL));
  FAILS(INVALID, ww_level_from_rows("..", NULL));
  FAILS(INVALID, ww_level_from_rows("\xff", &level));
  EXPECT(level.handle == 0);
  FAILS(DAMAGED, ww_level_open_manifest((const uint8_t *)"{", 1, 0, &level));
  OK(ww_world_destroy(world));
}

static void structs_of_other_releases_work(void) {
  WwWorld world = corridor();
  // An earlier release's agent had no speed, and its pose no heading.
  size_t agent_size = offsetof(WwAgent, speed), pose_size = offsetof(WwPose, heading);
  WwAgent *early = malloc(agent_size);
  char *poses = malloc(2 * pose_size);
  WwAgentId id;
  WwAgentInfo info;
  WwPose pose;
  EXPECT(early && poses);
  ww_agent_init(early, agent_size);
  spawn(world, at(5, 0));
  OK(ww_world_spawn(world, early, &id));
  OK(ww_world_agent(world, id, &info, sizeof info));
  EXPECT(info.speed == 4);
  OK(ww_world_poses(world, 1, (void *)poses, pose_size, 2, NULL));
  memcpy(&pose, poses + pose_size, pose_size);
  EXPECT(pose.agent.bits == id.bits && pose.position.x == 0.5);
  free(early);
  free(poses);

  struct {
    WwAgent agent;
    WwPose pose;
    uint64_t more;
  } late = {.more = 7};
  OK(ww_world_pose(world, id, 1, &late.pose, sizeof late - sizeof late.agent));
  EXPECT(late.pose.agent.bits == id.bits && late.more == 0);
  ww_agent_init(&late.agent, sizeof late);
  FAILS(NEWER, ww_world_spawn(world, &late.agent, NULL));
  OK(ww_world_destroy(world));
}

static void lists_keep_to_their_room(void) {
  WwWorld world = corridor();
  WwSearch search;
  WwRequest across = request(at(0, 0), goal(WW_GOAL_KIND_AT, at(7, 0)));
  WwPlace places[] = {at(9, 9), at(9, 9), at(9, 9)};
  size_t count;
  OK(ww_search_new(world, &search));
  OK(ww_search_find_route(search, &across, NULL, 0));
  OK(ww_search_places(search, NULL, 0, &count));
  EXPECT(count == 8);
  FAILS(TOO_SMALL, ww_search_places(search, places, 2, &count));
  EXPECT(count == 8 && places[1].x == 1 && places[2].x == 9);

  WwPalette palette;
  char name[5];
  OK(ww_palette_new(&palette));
  FAILS(TOO_SMALL, ww_palette_material_name(palette, WW_MATERIAL_WALL, name, 4, &count));
  EXPECT(count == 5 && name[0] == 0);
  OK(ww_palette_material_name(palette, WW_MATERIAL_WALL, name, 5, NULL));
  EXPECT(strcmp(name, "wall") == 0);
  OK(ww_palette_destroy(palette));
  OK(ww_search_destroy(search));
  OK(ww_world_destroy(world));
}

static void *search_until_destroyed(void *argument) {
  WwRequest across = request(at(0, 0), goal(WW_GOAL_KIND_AT, at(7, 0)));
  WwRouteInfo route;
  WwStatus status;
  EXPECT(ww_last_error()[0] == 0);
  while (!(status = ww_search_find_route(*(WwSearch *)argument, &across, &route, sizeof route))) {
    EXPECT(route.cost == 7 || route.cost == 11);
    sched_yield();
  }
  EXPECT(status == WW_STATUS_STALE);
  return NULL;
}

static void threads_share_a_world(void) {
  WwWorld world = corridor();
  WwSearch searches[3];
  pthread_t threads[3];
  WwDoorId door;
  OK(ww_world_add_door(world, &(WwVolume){at(3, 0), at(3, 0)}, 1, NULL, &door));
  for (int each = 0; each < 3; each++) {
    OK(ww_search_new(world, &searches[each]));
    EXPECT(pthread_create(&threads[each], NULL, search_until_destroyed, &searches[each]) == 0);
  }
  for (int tick = 0; tick < 200; tick++) {
    OK(ww_world_set_door(world, door, tick % 2 ? WW_DOOR_STATE_OPEN : WW_DOOR_STATE_CLOSED));
    OK(ww_world_tick(world));
    sched_yield();
  }
  OK(ww_world_destroy(world));
  for (int each = 0; each < 3; each++) {
    EXPECT(pthread_join(threads[each], NULL) == 0);
    OK(ww_search_destroy(searches[each]));
  }
}

static void packs_and_recipes_are_read(const char *folder) {
  WwLevel level;
  WwRecipe recipe;
  OK(ww_level_from_rows("....", &level));
  WwBuilder builder = builder_of(level, all_loaded());
  OK(ww_builder_write_pack(builder, folder));
  OK(ww_builder_destroy(builder));
  OK(ww_level_open_pack(folder, &level));
  builder = builder_of(level, all_loaded());
  FAILS(INVALID, ww_recipe_parse_toml("[[layers]]\nname = 3", "wood.toml", &recipe));
  EXPECT(strstr(ww_last_error(), "wood.toml"));
  OK(ww_recipe_parse_toml("collections.wood.entries = [{ asset = 'oak' }]", "wood.toml", &recipe));
  OK(ww_builder_set_scatter(builder, recipe, 1));
  OK(ww_recipe_destroy(recipe));

  WwWorld world = world_of(builder);
  uint64_t pick;
  char asset[8];
  bool has_floor;
  OK(ww_world_top_floor(world, 3, 0, (WwWalker){0}, NULL, &has_floor));
  OK(ww_world_pick(world, "wood", 0, &pick));
  OK(ww_world_pick_asset(world, pick, asset, sizeof asset, NULL));
  EXPECT(has_floor && strcmp(asset, "oak") == 0);
  OK(ww_world_destroy(world));
}

int main(int count, char **arguments) {
  EXPECT(count == 2);
  handles_and_ids_are_checked();
  points_are_taken();
  queries_and_changes_take_points();
  obstacles_come_move_and_go();
  parts_make_a_scene_and_come_and_go();
  bad_input_is_refused();
  structs_of_other_releases_work();
  lists_keep_to_their_room();
  threads_share_a_world();
  packs_and_recipes_are_read(arguments[1]);
  EXPECT(ww_object_count() == 0);
  return 0;
}
