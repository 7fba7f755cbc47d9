#include "runtime/base/ref_count.hpp"

namespace dynmsg::detail {

void ShardedRefCount::add_handle() noexcept {
  if (!handles_.add()) return;
  for (Shard shard = 0; shard < shard_count; ++shard) add_to(shard);
}

bool ShardedRefCount::drop_handle() noexcept {
  if (!handles_.drop()) return false;
  bool was_last = false;
  for (Shard shard = 0; shard < shard_count; ++shard) was_last = drop_message(shard);
  return was_last;
}

ShardedRefCount::Shard ShardedRefCount::add_message() noexcept {
  static std::atomic<unsigned> threads_seen{0};
  thread_local Shard own = shard_count;
  if (own == shard_count) own = threads_seen.fetch_add(1, std::memory_order_relaxed) % shard_count;
  const Shard shard = own;
  add_to(shard);
  return shard;
}

}  // namespace dynmsg::detail
