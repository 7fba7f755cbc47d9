#include <fmt/format.h>

#include "runtime/base/access.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/message/paths.hpp"
#include "runtime/message/required.hpp"
#include "runtime/message/tree.hpp"
#include "runtime/wire/any_depth.hpp"
#include "runtime/wire/encoder.hpp"

namespace dynmsg::detail {
namespace {

struct TooDeep {};

class PlainEncoder : public Encoder<PlainEncoder> {
 public:
  static constexpr bool canonical = false;

  explicit PlainEncoder(std::size_t size_limit) noexcept : Encoder(size_limit) {}
  explicit PlainEncoder(Layers& layers) noexcept : Encoder(SIZE_MAX), layers_(&layers) {}

  template <Calls Style>
  [[gnu::always_inline]] char* message(char* at, const MessageTable& table, const Message* data) {
    if (lacks_required(table, data)) [[unlikely]] {
      incomplete = true;
    }
    return set_fields<Style>(at, table, data);
  }

  [[gnu::noinline]] char* entries(char* at, const FieldTable& field, const Cell& map) {
    if (levels_left <= 0 && layers_ == nullptr) throw TooDeep();
    for (const Entry* entry = map.entries + map.size; entry != map.entries;) {
      if (!(--entry)->is_gap()) at = map_entry(at, field, *entry);
    }
    return at;
  }

  static KeyOrder* key_order() noexcept { return nullptr; }

  [[gnu::noinline]] char* too_deep(char* at, const MessageTable& table, const Message* data) {
    if (layers_ == nullptr) throw TooDeep();
    return layers_->hole(output, at, table, data);
  }

  bool incomplete = false;

 private:
  Layers* layers_ = nullptr;
};

/// Placed at the first field that passes the limit.
Error depth_error(Source root, std::size_t limit) {
  Place place;
  for_each_path(root, [&](Source message, const std::string& path, std::size_t depth) {
    if (depth > limit) place.path = path;
    if (depth != limit) return depth < limit;
    for_each_set_field(message, [&](const FieldDef& field) {
      if (field.message != nullptr && place.path.empty()) add_field_step(place.path = path, field);
    });
    return place.path.empty();
  });
  return too_deep(limit).with_place(place);
}

/// Calls `deliver(output, at)` if the message can be written.
template <class Deliver>
[[gnu::always_inline]] inline Result<void> encode_plain(Source source,
                                                        const SerializeOptions& options,
                                                        Deliver deliver) {
  const std::size_t limit = size_limit(options.limits);
  const std::size_t depth = depth_limit(options.limits);
  try {
    PlainEncoder encoder(limit);
    BackwardOutput& output = encoder.output;
    const char* at =
        encoder.tree(*source.type->table, source.data, static_cast<std::ptrdiff_t>(depth));
    if (output.written(at) > limit) return too_large(limit);
    if (encoder.incomplete && !options.allow_partial) return check_required(source);
    deliver(output, at);
    return {};
  } catch (const BackwardOutput::TooLarge&) {
    return too_large(limit);
  } catch (const TooDeep&) {
    return depth_error(source, depth);
  }
}

}  // namespace

Result<void> MessageReads::serialize_to(std::string& out, const SerializeOptions& options) const {
  return encode_plain(source_, options, [&](const BackwardOutput& output, const char* at) {
    if (output.is_whole()) {
      out.append(output.first_piece(at));
    } else {
      output.append_to(out, at);
    }
  });
}

Result<std::size_t> MessageReads::serialize_into(std::span<char> out,
                                                 const SerializeOptions& options) const {
  std::size_t size = 0;
  const Result<void> done =
      encode_plain(source_, options, [&](const BackwardOutput& output, const char* at) {
        size = output.written(at);
        if (size > out.size()) return;
        output.for_each_piece(at, [next = out.data()](const BackwardOutput::Piece& piece) mutable {
          next = std::copy_n(piece.data, piece.size, next);
        });
      });
  if (!done) return done.error();
  if (size <= out.size()) return size;
  return Error(ErrorCode::limit_exceeded,
               fmt::format("the message takes {} bytes, but the buffer has {}", size, out.size()));
}

Result<std::string> MessageReads::serialize(const SerializeOptions& options) const {
  std::string out;
  if (const Result<void> done = serialize_to(out, options); !done) return done.error();
  return out;
}

std::size_t MessageReads::serialized_size() const { return Layers().size<PlainEncoder>(source_); }

}  // namespace dynmsg::detail
