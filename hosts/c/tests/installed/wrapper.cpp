// Tests wayworld.hpp, compiled as Unreal would: without exceptions or RTTI.

#include <cmath>
#include <type_traits>

#include "../test.h"
#include "wayworld.hpp"

namespace ww = wayworld;

struct FVector {
  double X, Y, Z;
};
struct FVector3f {
  float X, Y, Z;
};
struct FQuat {
  double X, Y, Z, W;
};

static_assert(!std::is_copy_constructible_v<ww::World>);
static_assert(!std::is_convertible_v<ww::World, WwLevel>);

static bool same(const FVector &one, const FVector &other, double tolerance = 1e-9) {
  return std::hypot(one.X - other.X, one.Y - other.Y, one.Z - other.Z) < tolerance;
}

// Both engines turn a vector by the same formula, each in its own axes.
static FVector turned(const FQuat &by, const FVector &vector) {
  const auto cross = [&](const FVector &v) {
    return FVector{by.Y * v.Z - by.Z * v.Y, by.Z * v.X - by.X * v.Z, by.X * v.Y - by.Y * v.X};
  };
  const FVector once = cross(vector), twice = cross(once);
  return {vector.X + 2 * (by.W * once.X + twice.X), vector.Y + 2 * (by.W * once.Y + twice.Y),
          vector.Z + 2 * (by.W * once.Z + twice.Z)};
}

static ww::World built(WwLevel level) {
  WwWorldSettings settings = ww_world_settings_default();
  settings.all_loaded = true;
  ww::Builder builder;
  ww::World world;
  OK(ww_builder_new(level, &settings, builder.out()));
  OK(ww_builder_build(builder, world.out()));
  return world;
}

static void each_object_is_destroyed_once() {
  ww::Level first, second;
  EXPECT(!first);
  OK(ww_level_from_rows("..", first.out()));
  OK(ww_level_from_rows("..", first.out()));
  OK(ww_level_from_rows("..", second.out()));
  EXPECT(ww_object_count() == 2);
  second = std::move(first);
  EXPECT(second && ww_object_count() == 1);
  ww::Level &alias = second;
  second = std::move(alias);
  const ww::Level third(second.release());
  EXPECT(!second && third && ww_object_count() == 1);
  FAILS(INVALID, ww_level_from_rows(nullptr, second.out()));
  EXPECT(!second);
}

static void lists_grow_shrink_and_fail() {
  ww::Level level;
  OK(ww_level_from_rows("........", level.out()));
  ww::World world = built(level);
  std::vector<WwPose> poses;
  OK(ww::list(poses, ww_world_poses, world, 1.0));
  EXPECT(poses.empty());
  for (int x = 0; x < 5; x++) spawn(world, at(x, 0));
  OK(ww::list(poses, ww_world_poses, world, 1.0));
  EXPECT(poses.size() == 5 && poses[4].position.x == 4.5);
  const WwPose *kept = poses.data();
  OK(ww_world_despawn(world, poses[0].agent));
  OK(ww::list(poses, ww_world_poses, world, 1.0));
  EXPECT(poses.size() == 4 && poses.data() == kept);

  const std::string note(100, 'n');
  ww::Bytes save;
  std::vector<uint8_t> bytes;
  OK(ww_world_save(world, note.c_str(), save.out()));
  OK(ww::list(bytes, ww_bytes_read, save));
  ww::Builder builder;
  OK(ww_builder_new(level, nullptr, builder.out()));
  OK(ww_builder_restore(builder, bytes.data(), bytes.size(), world.out()));
  std::string restored;
  OK(ww::text(restored, ww_world_note, world));
  EXPECT(restored == note);

  world.reset();
  EXPECT(ww::list(poses, ww_world_poses, world, 1.0) != WW_STATUS_OK && poses.empty());
  EXPECT(ww::text(restored, ww_world_note, world) != WW_STATUS_OK && restored.empty());
}

static void turning_commutes_with_the_change_of_axes() {
  const FQuat by{0.1, -0.5, 0.7, 0.5};
  const FVector vector{120, -30, 75};
  const WwRotation rotation = ww::from_unreal::rotation(by);
  const WwVector point = ww::from_unreal::point(vector);
  EXPECT(point.x == 1.2 && point.y == 0.75 && point.z == -0.3);
  const FVector ours = turned({rotation.x, rotation.y, rotation.z, rotation.w}, {point.x, point.y, point.z});
  EXPECT(same(ww::to_unreal::point<FVector>({ours.X, ours.Y, ours.Z}), turned(by, vector)));
  EXPECT(same(turned(ww::to_unreal::rotation<FQuat>(rotation), vector), turned(by, vector)));
  const auto scale = ww::to_unreal::scale<FVector3f>(ww::from_unreal::scale(FVector3f{1, 2, 3}));
  EXPECT(scale.X == 1 && scale.Y == 2 && scale.Z == 3);
  EXPECT(std::abs(ww::to_unreal::yaw(ww::from_unreal::heading(25)) - 25) < 1e-9);
}

static void a_character_faces_the_way_that_it_walks() {
  const FVector3f corners[] = {{0, 0, 300}, {800, 0, 300}, {800, 1200, 300}, {0, 1200, 300}};
  const uint32_t indices[] = {0, 2, 1, 0, 3, 2};
  const std::vector<float> positions = ww::from_unreal::positions(corners);
  ww::Level level;
  OK(ww_level_mesh(nullptr, WwPalette{}, level.out()));
  OK(ww_level_add_triangles(level, positions.data(), positions.size(), indices, 6, WW_MATERIAL_GROUND));
  const ww::World world = built(level);

  const FVector start{100, 100, 300}, end{500, 900, 300};
  WwAgentId agent;
  OK(ww_world_spawn_at(world, ww::from_unreal::point(start), WwWalker{}, ww::from_unreal::length(200), &agent));
  OK(ww_world_go_to(world, agent, ww::from_unreal::point(end), false));
  WwPose pose;
  for (int tick = 0; tick < 140; tick++) {
    OK(ww_world_tick(world));
    OK(ww_world_pose(world, agent, 1, &pose, sizeof pose));
    if (tick == 40) EXPECT(std::abs(ww::to_unreal::yaw(pose.heading) - 63.4) < 2);  // atan(800 / 400)
  }
  EXPECT(same(ww::to_unreal::point<FVector>(pose.position), end, 2));
}

int main() {
  each_object_is_destroyed_once();
  lists_grow_shrink_and_fail();
  turning_commutes_with_the_change_of_axes();
  a_character_faces_the_way_that_it_walks();
  EXPECT(ww_object_count() == 0);
}
