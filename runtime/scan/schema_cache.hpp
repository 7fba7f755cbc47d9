#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>

namespace dynmsg::detail::scan {

/// Keeps what was compiled from the last 256 schemas, as far as they come to 64 MiB of source.
template <class Value>
class SchemaCache {
 public:
  /// What this and `add` give stays valid until the next `add`.
  [[nodiscard]] const Value* find(std::string_view key) const {
    const auto found = values_.find(key);
    return found == values_.end() ? nullptr : &found->second;
  }

  /// The key must be new.
  const Value& add(std::string key, Value value, std::size_t source_size) {
    while (!order_.empty() &&
           (order_.size() == most_entries || bytes_ + source_size > most_bytes)) {
      bytes_ -= order_.front().second;
      values_.erase(order_.front().first);
      order_.pop_front();
    }
    const auto added = values_.emplace(std::move(key), std::move(value)).first;
    order_.emplace_back(added, source_size);
    bytes_ += source_size;
    return added->second;
  }

 private:
  using Values = std::map<std::string, Value, std::less<>>;
  static constexpr std::size_t most_entries = 256;
  static constexpr std::size_t most_bytes = std::size_t{64} << 20;

  Values values_;
  std::deque<std::pair<typename Values::iterator, std::size_t>> order_;  // Oldest first.
  std::size_t bytes_ = 0;
};

}  // namespace dynmsg::detail::scan
