#include "hints/wrong_type.hpp"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include <dynmsg/guess.hpp>

#include "hints/advice.hpp"

namespace dynmsg::cli {
namespace {

std::size_t varint_size(std::uint64_t value) { return (std::bit_width(value | 1) + 6) / 7; }

std::size_t wire_size(const UnknownField& field) {
  const std::size_t tag = varint_size(static_cast<std::uint64_t>(field.number) << 3);
  switch (field.wire_type) {
    case WireType::varint: return tag + varint_size(field.value);
    case WireType::fixed32: return tag + 4;
    case WireType::fixed64: return tag + 8;
    case WireType::group: return 2 * tag + field.bytes.size();
    case WireType::length_delimited: break;
  }
  return tag + varint_size(field.bytes.size()) + field.bytes.size();
}

// Recurses no deeper than the parser let the message nest.
std::size_t unknown_size(MessageView message) {
  std::size_t size = 0;
  for (const UnknownField& field : message.unknown_fields()) size += wire_size(field);
  for (const auto [field, value] : message.fields()) {
    if (field.kind() != FieldKind::message) continue;
    if (field.is_list()) {
      for (const Value element : value.as<ListView>())
        size += unknown_size(element.as<MessageView>());
    } else if (!field.is_map()) {
      size += unknown_size(value.as<MessageView>());
    } else if (field.map_value().kind() == FieldKind::message) {
      for (const MapEntry entry : value.as<MapView>())
        size += unknown_size(entry.value.as<MessageView>());
    }
  }
  return size;
}

/// Empty if no type fits, or if `type` is among the best.
std::string better_type(const MessageType& type, std::string_view bytes, Format format,
                        bool flawless_only) {
  // A hint must not take long. Binary input can be judged by its start.
  constexpr std::size_t most_bytes = std::size_t{1} << 20;
  if (format != Format::binpb && bytes.size() > most_bytes) return "";
  const TypeGuess guess = guess_type(type.schema(), bytes.substr(0, most_bytes), {format}).value();
  const auto best = std::span(guess.ranking).first(guess.best_count);
  const auto is_given = [&](const TypeFit& fit) { return fit.type == type; };
  if (best.empty() || std::any_of(best.begin(), best.end(), is_given)) return "";
  const bool flawless =
      best[0].unknown + best[0].conflicting == 0 && (!guess.damage || bytes.size() > most_bytes);
  if (flawless_only && (!flawless || best[0].score <= weak_score)) return "";
  return fmt::format("the type may be wrong: {} fits best{}", best[0].type.full_name(),
                     best.size() == 1 ? "" : ", but not alone (see dynmsg guess)");
}

}  // namespace

std::optional<Error> doubt_about_type(MessageArg message, std::string_view bytes) {
  const std::size_t unknown = unknown_size(message);
  const bool mostly_unknown = unknown > bytes.size() / 2;
  // Fewer unknown fields count only where another type plainly fits, as a short input never shows.
  if (!mostly_unknown && (bytes.size() < 64 || unknown <= bytes.size() / 20)) return std::nullopt;
  const std::string better = better_type(message.type(), bytes, Format::binpb, !mostly_unknown);
  if (!mostly_unknown && better.empty()) return std::nullopt;
  return Error(
      ErrorCode::type_mismatch,
      fmt::format("{} of {} bytes are unknown fields to {}", unknown, bytes.size(),
                  message.type().full_name()),
      {}, better.empty() ? "the type may be wrong, or the schema older than the data" : better);
}

Error with_better_type(const Error& error, const MessageType& type, std::string_view bytes,
                       Format format) {
  if (error.code() == ErrorCode::limit_exceeded) return error;
  const std::string better = better_type(type, bytes, format, true);
  if (better.empty()) return error;
  if (error.hint().empty() || error.hint() == vague_hint) return error.with_hint(better);
  return error.with_hint(better + "; if not: " + error.hint());
}

}  // namespace dynmsg::cli
