#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace dynmsg::detail {

/// Counts what keeps a schema alive. Threads make and drop messages at a high rate, so each counts
/// them in a shard of its own. While there are handles, they count as one reference in every shard.
///
/// Whoever adds a reference must have one already, or the only way to the schema. A function that
/// drops one returns whether it was the last.
class ShardedRefCount {
 public:
  using Shard = std::uint8_t;

  void add_handle() noexcept;
  [[nodiscard]] bool drop_handle() noexcept;

  [[nodiscard]] Shard add_message() noexcept;
  [[nodiscard]] bool drop_message(Shard shard) noexcept {
    return shards_[shard].drop() && used_shards_.drop();
  }

 private:
  static constexpr Shard shard_count = 16;

  /// On a cache line of its own. Both functions return whether they left or reached zero.
  struct alignas(64) RefCountShard {
    std::atomic<std::size_t> value{0};
    bool add() noexcept { return value.fetch_add(1, std::memory_order_relaxed) == 0; }
    bool drop() noexcept { return value.fetch_sub(1, std::memory_order_acq_rel) == 1; }
  };

  void add_to(Shard shard) noexcept {
    if (shards_[shard].add()) used_shards_.add();
  }

  RefCountShard handles_;
  RefCountShard used_shards_;
  std::array<RefCountShard, shard_count> shards_;
};

}  // namespace dynmsg::detail
