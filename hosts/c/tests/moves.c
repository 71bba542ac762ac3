// Scenes of shapes, steering, groups, and the other ways to move.

#include "test.h"

static WwVector position_of(WwWorld world, WwAgentId agent) {
  WwPose pose;
  OK(ww_world_pose(world, agent, 1, &pose, sizeof pose));
  return pose.position;
}

// It destroys the part.
static void add(WwLevel scene, WwPart part, WwVector position) {
  OK(ww_level_add_part(scene, part, position, UNTURNED, V(0, 0, 0)));
  OK(ww_part_destroy(part));
}

static double height_at(WwWorld world, double x, double z) {
  WwPlace place;
  WwVector point;
  bool found;
  OK(ww_world_place_at(world, V(x, 0, z), &place));
  OK(ww_world_top_floor(world, place.x, place.z, ANYONE, &place, &found));
  OK(ww_world_position(world, place, &point));
  return found ? point.y : -99;
}

static void shapes_can_be_stood_on(void) {
  const float wedge[] = {-2, 0, -2, 2, 0, -2, -2, 0, 2, 2, 0, 2, -2, 1, 2, 2, 1, 2, 0, 0.1f, 0};
  const float heights[] = {1, 1, 1, 1, 1, 1, 1, 1, 3};
  const uint8_t holes[] = {0, 1, 0, 0, 0, 0, 0, 0, 0};
  WwLevel scene;
  WwPart part;
  OK(ww_level_scene(NULL, (WwPalette){0}, &scene));
  OK(ww_part_box(V(3, 2, 3), &part));
  add(scene, part, V(2, 0, 2));
  OK(ww_part_sphere(2, &part));
  add(scene, part, V(7, 0, 2));
  OK(ww_part_capsule(2, 7, &part));
  add(scene, part, V(12, 0, 2));
  OK(ww_part_cylinder(1.5, 5, &part));
  add(scene, part, V(17, 0, 2));
  OK(ww_part_convex(wedge, COUNT(wedge), &part));
  add(scene, part, V(22, 0, 2));
  OK(ww_part_heights(3, heights, COUNT(heights), 4, holes, COUNT(holes), &part));
  add(scene, part, V(0, 0, 8));
  FAILS(INVALID, ww_part_sphere(-1, &part));
  FAILS(INVALID, ww_part_convex(wedge, 6, &part));
  FAILS(INVALID, ww_part_heights(3, heights, COUNT(heights), 4, holes, 4, &part));

  WwWorld world = whole_world(scene);
  const double tops[] = {1, 2, 3.5, 2.5, 0.5};
  for (int i = 0; i < 5; i++) NEAR(height_at(world, 2 + 5 * i, 2), tops[i], 0.08);
  NEAR(height_at(world, 2, 10), 1, 0.02);
  NEAR(height_at(world, 6, 14), 2, 0.15);
  EXPECT(height_at(world, 6, 10) == -99);
  OK(ww_world_destroy(world));
}

static WwWorld yard(void) {
  WwLevel scene;
  WwPart floor;
  OK(ww_level_scene(NULL, (WwPalette){0}, &scene));
  OK(ww_part_box(V(14, 1, 8), &floor));
  add(scene, floor, V(7, -0.5, 4));
  return whole_world(scene);
}

static void the_game_drives_an_agent_through_a_door(void) {
  WwWorld world = yard();
  WwDoor shut = ww_door_default();
  WwDoorId door;
  shut.state = WW_DOOR_STATE_CLOSED;
  OK(ww_world_add_door_box(world, V(4, 0, 0), V(4.2, 2, 8), &shut, &door));

  WwAgent settings = ww_agent_default();
  WwAgentId agent;
  WwVector body = {1, 0, 4}, velocity;
  settings.movement = WW_MOVEMENT_DRIVEN;
  settings.speed = 3;
  OK(ww_world_spawn_agent(world, body, &settings, &agent));
  OK(ww_world_go_to(world, agent, V(7, 0, 4), false));
  EXPECT(await(world, WW_EVENT_KIND_STUCK).stuck.door.bits == door.bits);
  OK(ww_world_set_door(world, door, WW_DOOR_STATE_OPEN));
  for (int tick = 0; tick < 10; tick++) OK(ww_world_tick(world));
  NEAR(position_of(world, agent).x, 1, 0.01);
  for (int tick = 0; tick < 80; tick++) {
    OK(ww_world_tick(world));
    OK(ww_world_velocity(world, agent, &velocity));
    body = V(body.x + velocity.x / 20, 0, body.z + velocity.z / 20);
    OK(ww_world_set_position(world, agent, body));
  }
  WwAgentInfo info;
  OK(ww_world_agent(world, agent, &info, sizeof info));
  EXPECT(info.status == WW_AGENT_STATUS_IDLE && info.movement == WW_MOVEMENT_DRIVEN);
  NEAR(body.x, 7, 0.1);
  OK(ww_world_destroy(world));
}

static void a_mesh_declares_a_door_of_triangles(void) {
  const float vertices[] = {0, 0, 0, 0, 0, 2, 6, 0, 2, 6, 0, 0, 3, 0, 0, 3, 2, 0, 3, 2, 2, 3, 0, 2};
  const uint32_t floor[] = {0, 1, 2, 0, 2, 3}, leaf[] = {4, 5, 6, 4, 6, 7};
  WwLevel level;
  WwDoorId door;
  WwAgentId agent;
  OK(ww_level_mesh(NULL, (WwPalette){0}, &level));
  OK(ww_level_add_triangles(level, vertices, 24, floor, 6, WW_MATERIAL_GROUND));
  FAILS(INVALID, ww_level_add_door_triangles(level, "gate", vertices, 12, leaf, 6, NULL, true));
  OK(ww_level_add_door_triangles(level, "gate", vertices, 24, leaf, 6, "brass", false));
  WwWorld world = whole_world(level);
  OK(ww_world_door_named(world, "gate", &door, NULL));
  OK(ww_world_spawn_agent(world, V(1, 0, 1), NULL, &agent));
  OK(ww_world_go_to(world, agent, V(5, 0, 1), false));
  EXPECT(door.bits && await(world, WW_EVENT_KIND_STUCK).stuck.door.bits == door.bits);
  OK(ww_world_destroy(world));
}

static void a_player_accelerates_and_a_group_forms_a_line(void) {
  WwWorld world = yard();
  WwAgent slow = ww_agent_default();
  WwAgentId squad[3];
  slow.acceleration = 1;
  for (int i = 0; i < 3; i++) OK(ww_world_spawn_agent(world, V(2, 0, 3 + i), i ? NULL : &slow, squad + i));
  OK(ww_world_set_velocity(world, squad[0], V(1.2, 0, 0)));
  for (int tick = 0; tick < 10; tick++) OK(ww_world_tick(world));
  WwPose pose;
  OK(ww_world_pose(world, squad[0], 1, &pose, sizeof pose));
  NEAR(pose.velocity.x, 0.5, 0.06);

  WwGroupOrder order = ww_group_order_default();
  order.formation = WW_FORMATION_LINE;
  order.spacing = 2;
  order.has_heading = true; // Along +Z, so the line lies along X.
  OK(ww_world_order_group(world, squad, 3, V(8, 0, 4), &order));
  for (int tick = 0; tick < 260; tick++) OK(ww_world_tick(world));
  double spread = 0;
  for (int i = 0; i < 3; i++) {
    WwVector point = position_of(world, squad[i]);
    NEAR(point.z, 4, 0.15);
    spread += (point.x - 8) * (point.x - 8);
  }
  NEAR(spread, 8, 1);
  OK(ww_world_destroy(world));
}

static WwWorld for_body(WwLevel level, const WwBody *body) {
  WwBuilder builder = builder_of(level, all_loaded());
  OK(ww_builder_add_body(builder, "scout", body));
  return world_of(builder);
}

static void bodies_jump_and_climb(void) {
  WwLevel level = rows("..........");
  WwBody body;
  OK(ww_level_body(level, &body, sizeof body));
  body.jump = 2;
  body.ladders = true;
  WwWorld world = for_body(level, &body);
  OK(ww_world_edit(world, (WwEdit){WW_EDIT_KIND_DIG, {{2, -1, 0}, {3, -1, 0}}, 0}));
  OK(ww_world_edit(world, (WwEdit){WW_EDIT_KIND_FILL, {{8, 0, 0}, {9, 5, 0}}, WW_MATERIAL_GROUND}));
  WwObstacle ladder = ww_obstacle_default();
  ladder.box_size = V(0.8, 6, 0.8);
  ladder.position = V(7.5, 3, 0.5);
  ladder.climbable = true;
  OK(ww_world_add_obstacle(world, &ladder, NULL, 0, NULL, 0, NULL));
  OK(ww_world_tick(world));

  WwSearch search;
  WwUsage usages[2];
  size_t count;
  OK(ww_search_new(world, &search));
  OK(ww_search_find_between(search, V(0.5, 0, 0.5), V(9.5, 6, 0.5), ANYONE, false, NULL, 0));
  OK(ww_search_usages(search, usages, sizeof *usages, 2, &count));
  EXPECT(count == 2 && usages[0].used == WW_USED_JUMP && usages[1].used == WW_USED_LADDER);
  OK(ww_search_destroy(search));

  WwAgentId agent = spawn(world, at(0, 0));
  WwAgentInfo info;
  OK(ww_world_go_to(world, agent, V(9.5, 6, 0.5), false));
  WwEvent jump = await(world, WW_EVENT_KIND_JUMPED);
  EXPECT(jump.from.x == 1 && jump.place.x == 4 && jump.amount > 0);
  EXPECT(await(world, WW_EVENT_KIND_CLIMBED).place.y == 6);
  OK(ww_world_agent(world, agent, &info, sizeof info));
  EXPECT(info.crossing == WW_USED_LADDER);
  OK(ww_world_destroy(world));
}

static void bodies_wade_and_swim(void) {
  const float bed[] = {3.5f, 3.5f, 2.6f, 1.8f, 0, 1.8f, 2.6f, 3.5f, 3.5f};
  WwHeightmapSettings river = ww_heightmap_settings_default();
  WwLevel level;
  WwBody body = ww_body_default();
  river.has_sea = true;
  river.sea_level = 3;
  body.wade = 1;
  body.swim = true;
  OK(ww_level_heightmap(9, bed, 9, &river, NULL, 0, (WwPalette){0}, &level));
  WwWorld world = for_body(level, &body);
  WwAgentId agent;
  OK(ww_world_spawn_agent(world, V(0.5, 3.5, 0.5), NULL, &agent));
  OK(ww_world_go_to(world, agent, V(8.5, 3.5, 0.5), false));
  EXPECT(await(world, WW_EVENT_KIND_WADED).place.x == 2);
  EXPECT(await(world, WW_EVENT_KIND_SWAM).place.x == 3);
  EXPECT(await(world, WW_EVENT_KIND_CAME_ASHORE).place.x == 7);
  OK(ww_world_destroy(world));
}

static void the_game_finishes_a_link(void) {
  WwWorld world = whole_world(rows("..#.."));
  WwLink lift = ww_link_default(), stored;
  WwLinkId link;
  lift.seconds = 0.1;
  lift.finish_by_game = true;
  OK(ww_world_add_link_between(world, V(1.5, 0, 0.5), V(3.5, 0, 0.5), &lift, &link));
  OK(ww_world_link(world, link, &stored, sizeof stored));
  EXPECT(stored.to.x == 3 && stored.finish_by_game && stored.seconds == 0.1);
  WwAgentId agent = spawn(world, at(0, 0));
  WwAgentInfo info;
  go(world, agent, goal(WW_GOAL_KIND_AT, at(4, 0)));
  await(world, WW_EVENT_KIND_TOOK_LINK);
  for (int tick = 0; tick < 40; tick++) OK(ww_world_tick(world));
  OK(ww_world_agent(world, agent, &info, sizeof info));
  EXPECT(info.link.bits == link.bits);
  OK(ww_world_finish_link(world, agent));
  EXPECT(await(world, WW_EVENT_KIND_ARRIVED).place.x == 4);
  OK(ww_world_destroy(world));
}

static void text_maps_have_water_and_costs(void) {
  // As a file would be read, with a byte order mark, blank lines and an indent.
  WwWorld world = whole_world(rows("\xef\xbb\xbf\r\n  .5.~.\r\n\r\n"));
  WwSearch search;
  WwRouteInfo info;
  OK(ww_search_new(world, &search));
  OK(ww_search_find_between(search, V(0.5, 0, 0.5), V(2.5, 0, 0.5), ANYONE, false, &info, sizeof info));
  EXPECT(info.cost == 6);
  OK(ww_search_find_between(search, V(0.5, 0, 0.5), V(4.5, 0, 0.5), ANYONE, false, &info, sizeof info));
  EXPECT(info.outcome == WW_OUTCOME_UNREACHABLE);
  OK(ww_search_destroy(search));
  OK(ww_world_destroy(world));
}

int main(void) {
  shapes_can_be_stood_on();
  the_game_drives_an_agent_through_a_door();
  a_mesh_declares_a_door_of_triangles();
  a_player_accelerates_and_a_group_forms_a_line();
  bodies_jump_and_climb();
  bodies_wade_and_swim();
  the_game_finishes_a_link();
  text_maps_have_water_and_costs();
  EXPECT(ww_object_count() == 0);
  return 0;
}
