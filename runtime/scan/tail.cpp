#include "runtime/scan/tail.hpp"

#include <utility>

namespace dynmsg::detail::scan {

void Tail::push(const FoundRecord& found, const std::shared_ptr<OpenInput>& input) {
  if (capacity_ == 0) return;
  if (ring_.size() < capacity_) {
    ring_.push_back({found, input, std::string(found.framed.bytes)});
    return;
  }
  Entry& entry = ring_[oldest_];
  entry.bytes = found.framed.bytes;
  entry.found = found;
  if (entry.input != input) entry.input = input;
  oldest_ = oldest_ + 1 == ring_.size() ? 0 : oldest_ + 1;
  // Otherwise each entry would in time grow to the size of the largest record.
  if (entry.bytes.capacity() > 4 * entry.bytes.size() + 1024) entry.bytes.shrink_to_fit();
}

const Tail::Entry* Tail::pop() {
  if (popped_ == ring_.size()) return nullptr;
  Entry& entry = ring_[(oldest_ + popped_++) % ring_.size()];
  auto& [record, framed] = entry.found;
  framed.bytes = entry.bytes;
  record.bytes = framed.bytes.substr(framed.bytes.size() - record.bytes.size());
  return &entry;
}

}  // namespace dynmsg::detail::scan
