#include "runtime/inspect/inference.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "runtime/base/output_buffer.hpp"
#include "runtime/wire/typed_cursor.hpp"

namespace dynmsg::detail {
namespace {

constexpr std::size_t max_samples = 1000;
/// Schemas seldom go higher, while most tags that arise by chance in three bytes or more do.
constexpr std::int32_t highest_usual_number = 100'000;

std::uint32_t tag_of(const UnknownField& field) {
  return static_cast<std::uint32_t>(field.number) << 3 |
         static_cast<std::uint32_t>(field.wire_type);
}

bool looks_like_message(std::string_view bytes, bool cut) {
  std::uint32_t previous_tag = 0;
  for (TypedCursor cursor(nullptr, bytes); !cursor.done();) {
    const TypedField field = cursor.next();
    if (field.damage && !(cut && field.is_cut())) return false;
    if (!field.readable) return previous_tag != 0;
    // Writers pad no varint, and keep to one wire type for a field.
    const std::size_t head_end =
        field.wire_type == WireType::varint ? field.end : field.value_offset;
    const bool padded = head_end - field.offset > 2 && bytes[head_end - 1] == '\0' &&
                        static_cast<unsigned char>(bytes[head_end - 2]) >= 0x80;
    const std::uint32_t tag = tag_of(field);
    if (padded || field.number > highest_usual_number ||
        (tag != previous_tag && tag >> 3 == previous_tag >> 3)) {
      return false;
    }
    previous_tag = tag;
  }
  return true;
}

/// Unpadded, and of like lengths, which random bytes seldom are. Zeros and negatives go with any.
bool looks_like_varints(std::string_view bytes, bool cut) {
  std::size_t size = 0;
  std::size_t shortest = SIZE_MAX;
  std::size_t longest = 0;
  for (const char byte : bytes) {
    if (++size > 10) return false;
    if (static_cast<unsigned char>(byte) >= 0x80) continue;
    if (size > 1 && (byte == 0 || (size == 10 && byte != 1))) return false;
    if (byte != 0 && size != 10) {
      shortest = std::min(shortest, size);
      longest = std::max(longest, size);
    }
    size = 0;
  }
  return (cut || size == 0) && (longest == 0 || longest - shortest <= 2);
}

bool looks_like_floats(std::string_view bytes, WireType wire_type, bool cut) {
  // Small varints, such as the sizes 1, 3, 64, 64, often spell a likely float too.
  const auto is_small = [](char c) { return static_cast<signed char>(c) > 0; };
  if (!bytes.empty() && bytes[0] < 0x10 && std::all_of(bytes.begin(), bytes.end(), is_small)) {
    return false;
  }
  bool likely = true;
  const std::size_t filled = for_each_packed(bytes, wire_type, [&](std::uint64_t raw) {
    likely = likely && looks_like_float(raw, wire_type);
  });
  return likely && (filled == bytes.size() || cut);
}

double float_of(std::uint64_t raw, WireType wire_type) {
  return wire_type == WireType::fixed32 ? std::bit_cast<float>(static_cast<std::uint32_t>(raw))
                                        : std::bit_cast<double>(raw);
}

/// Round doubles also read as floats, with zeros between them, and any floats as long doubles.
bool reads_better_as_doubles(std::string_view bytes) {
  const auto digits = [&](WireType wire_type) {
    std::size_t count = 0;
    for_each_packed(bytes.substr(0, 256), wire_type, [&](std::uint64_t raw) {
      std::array<char, number_room> text{};
      const double number = float_of(raw, wire_type);
      if (!std::isfinite(number)) return;
      count += static_cast<std::size_t>((wire_type == WireType::fixed32
                                             ? write_float(text.data(), static_cast<float>(number))
                                             : write_float(text.data(), number)) -
                                        text.data());
    });
    return count;
  };
  return 3 * digits(WireType::fixed64) < 2 * digits(WireType::fixed32);
}

/// Empty values look like anything, so they are not among the samples.
InferredKind infer_kind(const std::vector<std::string_view>& samples, bool may_nest, bool cut) {
  const auto most = [&](auto&& test) {
    const auto count =
        static_cast<std::size_t>(std::count_if(samples.begin(), samples.end(), test));
    return 10 * count >= 9 * samples.size();
  };
  const auto most_look_like = [&](InferredKind kind) {
    return most([&](std::string_view bytes) { return looks_like(kind, bytes, cut); });
  };
  if (samples.empty()) return InferredKind::text;

  const bool messages = may_nest && most_look_like(InferredKind::message);
  if (most_look_like(InferredKind::text)) {
    // Short words often read as fields of numbers, but seldom hold a length that is right.
    const bool has_lengths = most([&](std::string_view bytes) {
      return cut ? bytes[0] == '\n'
                 : (bytes[0] & 7) == static_cast<int>(WireType::length_delimited);
    });
    return messages && has_lengths ? InferredKind::message : InferredKind::text;
  }
  if (messages) return InferredKind::message;
  // Text reads as packed numbers too, so a field that holds much of it is inferred value by value.
  const auto is_long_text = [](std::string_view bytes) {
    return bytes.size() >= 8 && looks_like_text(bytes);
  };
  if (2 * static_cast<std::size_t>(std::count_if(samples.begin(), samples.end(), is_long_text)) >=
      samples.size()) {
    return InferredKind::bytes;
  }
  const bool floats = most_look_like(InferredKind::floats);
  if (most_look_like(InferredKind::doubles) && (!floats || most(reads_better_as_doubles))) {
    return InferredKind::doubles;
  }
  if (floats) return InferredKind::floats;
  return most_look_like(InferredKind::varints) ? InferredKind::varints : InferredKind::bytes;
}

}  // namespace

bool looks_like_float(std::uint64_t raw, WireType wire_type) {
  const double size = std::abs(float_of(raw, wire_type));
  if (std::isnan(size)) return static_cast<std::uint16_t>(raw) == 0;
  return size == 0 || std::isinf(size) ||
         (size > 1e-10 && size < (wire_type == WireType::fixed32 ? 1e12 : 1e20));
}

bool looks_like(InferredKind kind, std::string_view bytes, bool cut) {
  switch (kind) {
    case InferredKind::message: return looks_like_message(bytes, cut);
    case InferredKind::text: return looks_like_text(bytes);
    case InferredKind::varints: return looks_like_varints(bytes, cut);
    case InferredKind::floats: return looks_like_floats(bytes, WireType::fixed32, cut);
    case InferredKind::doubles: return looks_like_floats(bytes, WireType::fixed64, cut);
    case InferredKind::bytes: break;
  }
  return true;
}

Pattern Pattern::of_value(std::string_view bytes, std::size_t levels, bool cut) {
  Pattern pattern;
  pattern.kind_ = infer_kind(bytes.empty() ? Samples{} : Samples{bytes}, levels > 0, cut);
  if (pattern.kind_ == InferredKind::message) pattern.learn_parts({bytes}, levels - 1);
  return pattern;
}

Pattern Pattern::of_message(std::string_view bytes, std::size_t levels) {
  Pattern pattern;
  pattern.learn_parts({bytes}, levels);
  return pattern;
}

void Pattern::learn_parts(const Samples& messages, std::size_t levels) {
  std::map<std::uint32_t, Samples> by_tag;
  for (const std::string_view message : messages) {
    for (WireReader reader(message); !reader.done();) {
      const Result<WireField> field = reader.next();
      if (!field) break;
      if (field->bytes.empty()) continue;
      Samples& samples = by_tag[tag_of(*field)];
      if (samples.size() < max_samples) samples.push_back(field->bytes);
    }
  }
  parts_.reserve(by_tag.size());
  for (const auto& [tag, samples] : by_tag) {
    Pattern& part = parts_.emplace_back();
    part.tag_ = tag;
    if (static_cast<WireType>(tag & 7) != WireType::group) {
      part.kind_ = infer_kind(samples, levels > 0, false);
    }
    if (part.kind_ == InferredKind::message && levels > 0) part.learn_parts(samples, levels - 1);
  }
}

const Pattern* Pattern::part(const UnknownField& field) const noexcept {
  const std::uint32_t tag = tag_of(field);
  const auto found = std::partition_point(parts_.begin(), parts_.end(),
                                          [&](const Pattern& part) { return part.tag_ < tag; });
  return found != parts_.end() && found->tag_ == tag ? &*found : nullptr;
}

}  // namespace dynmsg::detail
