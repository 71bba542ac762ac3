// C++17 conveniences over wayworld.h: owners of objects, lists in vectors, and Unreal's axes.
// Calls and statuses stay those of the C header. It uses no exceptions and no RTTI.

#ifndef WAYWORLD_HPP
#define WAYWORLD_HPP

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "wayworld.h"

namespace wayworld {

// Destroys an object when it goes out of scope. Pass it wherever a call takes the handle.
template <typename Handle, WwStatus (*Destroy)(Handle)>
class Owner {
 public:
  Owner() = default;
  explicit Owner(Handle adopted) : handle_(adopted) {}
  Owner(Owner &&other) noexcept : handle_(other.release()) {}
  Owner(const Owner &) = delete;
  Owner &operator=(const Owner &) = delete;
  ~Owner() { reset(); }

  Owner &operator=(Owner &&other) noexcept {
    reset(other.release());
    return *this;
  }

  operator Handle() const { return handle_; }
  explicit operator bool() const { return handle_.handle != 0; }

  // For the call that makes the object. Whatever this owns is destroyed first.
  Handle *out() {
    reset();
    return &handle_;
  }

  // Gives the object up without destroying it.
  [[nodiscard]] Handle release() noexcept { return std::exchange(handle_, Handle{}); }

  // Destroys the object, and owns another or none.
  void reset(Handle adopted = Handle{}) noexcept { Destroy(std::exchange(handle_, adopted)); }

 private:
  Handle handle_{};
};

using Batches = Owner<WwBatches, ww_batches_destroy>;
using Builder = Owner<WwBuilder, ww_builder_destroy>;
using Bytes = Owner<WwBytes, ww_bytes_destroy>;
using Chunk = Owner<WwChunk, ww_chunk_destroy>;
using ChunkMap = Owner<WwChunkMap, ww_chunk_map_destroy>;
using ChunkMesh = Owner<WwChunkMesh, ww_chunk_mesh_destroy>;
using ChunkReply = Owner<WwChunkReply, ww_chunk_reply_destroy>;
using Collection = Owner<WwCollection, ww_collection_destroy>;
using Danger = Owner<WwDanger, ww_danger_destroy>;
using DrawSet = Owner<WwDrawSet, ww_draw_set_destroy>;
using Feed = Owner<WwFeed, ww_feed_destroy>;
using Level = Owner<WwLevel, ww_level_destroy>;
using Palette = Owner<WwPalette, ww_palette_destroy>;
using Part = Owner<WwPart, ww_part_destroy>;
using Picker = Owner<WwPicker, ww_picker_destroy>;
using Reader = Owner<WwReader, ww_reader_destroy>;
using Recipe = Owner<WwRecipe, ww_recipe_destroy>;
using Scatter = Owner<WwScatter, ww_scatter_destroy>;
using Search = Owner<WwSearch, ww_search_destroy>;
using Sender = Owner<WwSender, ww_sender_destroy>;
using Streamer = Owner<WwStreamer, ww_streamer_destroy>;
using Subscription = Owner<WwSubscription, ww_subscription_destroy>;
#ifndef __wasm__
using Ticket = Owner<WwTicket, ww_ticket_destroy>;
#endif
using Trial = Owner<WwTrial, ww_trial_destroy>;
using Trip = Owner<WwTrip, ww_trip_destroy>;
using World = Owner<WwWorld, ww_world_destroy>;

// Fills a vector from a call that ends in a list: list(poses, ww_world_poses, world, 1.0).
// A vector that is kept allocates only to grow. It is empty after a failure.
template <typename Items, typename... Parameters, typename... Arguments>
WwStatus list(Items &items, WwStatus (*call)(Parameters...), const Arguments &...arguments) {
  constexpr bool takes_item_size = sizeof...(Parameters) == sizeof...(Arguments) + 4;
  // The buffer is never null, or the call would only count.
  std::size_t count = items.capacity() > 0 ? items.capacity() : 1;
  WwStatus status;
  do {
    items.resize(count);
    if constexpr (takes_item_size) {
      status = call(arguments..., items.data(), sizeof(typename Items::value_type), items.size(), &count);
    } else {
      status = call(arguments..., items.data(), items.size(), &count);
    }
  } while (status == WW_STATUS_TOO_SMALL);
  items.resize(status == WW_STATUS_OK ? count : 0);
  return status;
}

// The same for a call that ends in a text: text(note, ww_world_note, world).
template <typename Call, typename... Arguments>
WwStatus text(std::string &utf8, Call call, const Arguments &...arguments) {
  const WwStatus status = list(utf8, call, arguments...);
  if (!utf8.empty()) utf8.pop_back();  // The terminator.
  return status;
}

// Unreal is left-handed with Z up, in centimetres. Swapping Y and Z changes the hand as well, so
// nothing is mirrored. The templates take any types with members X, Y, Z and W, such as FVector,
// FVector3f and FQuat.
namespace from_unreal {

// A radius, a height or a speed.
constexpr double length(double centimetres) { return centimetres / 100; }

// A position, a velocity or the size of a box.
template <typename Vector>
WwVector point(const Vector &unreal) {
  return {length(unreal.X), length(unreal.Z), length(unreal.Y)};
}

// A scale or a unit direction.
template <typename Vector>
WwVector scale(const Vector &unreal) {
  return {unreal.X, unreal.Z, unreal.Y};
}

// A change of hand reverses the turn.
template <typename Quaternion>
WwRotation rotation(const Quaternion &unreal) {
  return {-unreal.X, -unreal.Z, -unreal.Y, unreal.W};
}

// A heading in radians. Yaw is measured from X, and a heading from Unreal's Y.
constexpr double heading(double yaw_degrees) { return (90 - yaw_degrees) * (3.14159265358979323846 / 180); }

// The `positions` of a mesh, from any range of vectors.
template <typename Vectors>
std::vector<float> positions(const Vectors &vertices) {
  std::vector<float> numbers;
  for (const auto &vertex : vertices) {
    const WwVector ours = point(vertex);
    numbers.insert(numbers.end(), {static_cast<float>(ours.x), static_cast<float>(ours.y), static_cast<float>(ours.z)});
  }
  return numbers;
}

}  // namespace from_unreal

// The other way. Name the type that you want: to_unreal::point<FVector>(pose.position).
namespace to_unreal {

constexpr double length(double metres) { return metres * 100; }

template <typename Vector>
Vector scale(const WwVector &ours) {
  using Number = decltype(Vector::X);
  return Vector{static_cast<Number>(ours.x), static_cast<Number>(ours.z), static_cast<Number>(ours.y)};
}

template <typename Vector>
Vector point(const WwVector &ours) {
  return scale<Vector>({length(ours.x), length(ours.y), length(ours.z)});
}

template <typename Quaternion>
Quaternion rotation(const WwRotation &ours) {
  using Number = decltype(Quaternion::X);
  return Quaternion{static_cast<Number>(-ours.x), static_cast<Number>(-ours.z), static_cast<Number>(-ours.y),
                    static_cast<Number>(ours.w)};
}

// In degrees, for an FRotator.
constexpr double yaw(double heading) { return 90 - heading * (180 / 3.14159265358979323846); }

}  // namespace to_unreal
}  // namespace wayworld

#endif
