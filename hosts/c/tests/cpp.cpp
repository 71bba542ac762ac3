// The header is C++ too, and its functions link by their C names.

#include <type_traits>
#include <vector>

#include "test.h"

static_assert(!std::is_convertible<WwAgentId, WwDoorId>::value, "ids of two kinds don't mix");
static_assert(sizeof(WwStatus) == 4, "enums are as wide as the library's");

int main() {
  WwLevel level;
  OK(ww_level_from_rows("....", &level));
  auto settings = ww_world_settings_default();
  settings.all_loaded = true;
  const auto world = world_of(builder_of(level, settings));
  spawn(world, {2, 0, 0});
  std::vector<WwPose> poses(1);
  OK(ww_world_poses(world, 1, poses.data(), sizeof(WwPose), poses.size(), nullptr));
  EXPECT(poses[0].position.x == 2.5);
  OK(ww_world_destroy(world));
}
