#include "runtime/wire/input.hpp"

#include <cstring>

#include "runtime/wire/parser.hpp"
#include "runtime/wire/varint.hpp"

namespace dynmsg::detail {
namespace {

/// Finds bulk data by stepping over whole fields, and copies what lies between.
/// It may give up at any point: what it has not found is merely copied as well.
class Skimmer {
 public:
  Skimmer(std::string_view original, char* copy, bool borrow)
      : original_(original), copy_(copy), borrow_(borrow), steps_(16 + original.size() / 1024) {}

  void skim(const MessageTable& table, const char* at, const char* end, std::size_t depth) {
    // Stopping this early also keeps every varint inside the caller's buffer.
    while (end - at >= static_cast<std::ptrdiff_t>(bulk_size) && steps_ != 0) {
      --steps_;
      std::uint64_t tag = 0;
      std::uint64_t size = 0;
      if (!read_varint<5>(at, tag) || tag > UINT32_MAX) return;
      switch (static_cast<WireType>(tag & 7)) {
        case WireType::varint:
          if (!read_varint(at, size)) return;
          break;
        case WireType::fixed32: at += 4; break;
        case WireType::fixed64: at += 8; break;
        case WireType::length_delimited:
          if (!read_length(at, end, size)) return;
          if (size >= bulk_size) large_field(find_entry(table, tag), at, size, depth);
          at += size;
          break;
        default: return;
      }
    }
  }

  void copy_up_to(const char* end) {
    const auto size = static_cast<std::size_t>(end - original_.data());
    std::memcpy(copy_ + copied_, original_.data() + copied_, size - copied_);
    copied_ = size;
  }

 private:
  void large_field(const ParseEntry* entry, const char* at, std::size_t size, std::size_t depth) {
    if (entry == nullptr) return;
    switch (entry->op == ParseOp::wide_oneof ? entry->then : entry->op) {
      case ParseOp::bytes:
      case ParseOp::utf8:
      case ParseOp::list_bytes:
      case ParseOp::list_utf8:
        if (!borrow_) return;
        [[fallthrough]];
      case ParseOp::packed_fixed32:
      case ParseOp::packed_fixed64:
        copy_up_to(at);
        copied_ += size;
        steps_ += 16;
        return;
      case ParseOp::message:
      case ParseOp::list_message:
      case ParseOp::map_scalar:
      case ParseOp::map_message:
      case ParseOp::map_text_message:
        if (depth != 0) skim(*entry->child, at, at + size, depth - 1);
        return;
      default: return;
    }
  }

  std::string_view original_;
  char* copy_;
  bool borrow_;
  std::size_t steps_;  // Keeps the cost far below that of the parse.
  std::size_t copied_ = 0;
};

}  // namespace

void Input::copy_around_bulk(const MessageTable& table) {
  if (original_.empty()) return;
  constexpr std::size_t deepest = 32;
  Skimmer skimmer(original_, copy_, borrow_);
  skimmer.skim(table, original_.data(), original_.data() + original_.size(), deepest);
  skimmer.copy_up_to(original_.data() + original_.size());
}

}  // namespace dynmsg::detail
