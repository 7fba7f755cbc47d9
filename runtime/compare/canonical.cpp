#include "runtime/compare/canonical.hpp"

#include <fmt/format.h>
#define XXH_INLINE_ALL  // Only then is the layout of a hash state on the stack safe to rely on.
#include <xxhash.h>

#include "runtime/base/access.hpp"
#include "runtime/compare/normalize.hpp"
#include "runtime/compare/unknown_order.hpp"
#include "runtime/message/key_order.hpp"
#include "runtime/wire/any_depth.hpp"
#include "runtime/wire/encoder.hpp"

namespace dynmsg {
namespace detail {
namespace {

class CanonicalEncoder : public Encoder<CanonicalEncoder> {
 public:
  static constexpr bool canonical = true;

  CanonicalEncoder() noexcept : Encoder(SIZE_MAX) {}
  explicit CanonicalEncoder(Layers& layers) noexcept : Encoder(SIZE_MAX), layers_(&layers) {}

  template <Calls Style>
  [[gnu::always_inline]] char* message(char* at, const MessageTable& table, const Message* data) {
    if (has_bit(data, table.field_count)) [[unlikely]] {
      return with_unknown(at, table, data);
    }
    return set_fields<Style>(at, table, data);
  }

  [[gnu::noinline]] char* entries(char* at, const FieldTable& field, const Cell& map) {
    if (map.size == 1) return map_entry(at, field, map.entries[0]);
    const std::size_t first = order_.size();
    append_in_key_order(map, field.child->def->fields[0].kind, order_);
    for (std::size_t next = order_.size(); next != first;) {
      at = map_entry(at, field, *order_[--next].entry);
    }
    order_.resize(first);
    return at;
  }

  KeyOrder* key_order() noexcept { return &order_; }

  [[gnu::noinline]] char* too_deep(char* at, const MessageTable& table, const Message* data) {
    if (layers_ != nullptr) return layers_->hole(output, at, table, data);
    needs_layers = true;
    return at;
  }

  bool needs_layers = false;

 private:
  /// Unknown fields stand among the known ones, each after the known field of its number.
  [[gnu::noinline]] char* with_unknown(char* at, const MessageTable& table, const Message* data) {
    std::vector<RankedField> unknown =
        in_canonical_order(unknown_bytes(table, data), table.message_set);
    std::string bytes;
    const auto write_unknown_from = [&](std::uint32_t number) {
      for (; !unknown.empty() && unknown.back().rank >= number; unknown.pop_back()) {
        bytes.clear();
        append_canonical(bytes, unknown.back().field);
        at = output.add_copy(at, bytes);
      }
    };
    std::vector<const FieldTable*> known;
    for_each_set_bit(table, data,
                     [&](std::uint32_t index) { known.push_back(table.fields + index); });
    known.pop_back();  // That of the unknown fields.
    for (auto next = known.rbegin(); next != known.rend(); ++next) {
      write_unknown_from((*next)->number);
      at = field(at, **next, cell_at(data, (*next)->offset));
    }
    write_unknown_from(0);
    return at;
  }

  Layers* layers_ = nullptr;
  KeyOrder order_;
};

[[gnu::always_inline]] inline const char* encode(CanonicalEncoder& encoder, Source source) {
  return encoder.tree(*source.type->table, source.data, Layers::height);
}

XXH128_hash_t digest_of(Source source) {
  CanonicalEncoder encoder;
  const char* at = encode(encoder, source);
  if (encoder.needs_layers) {
    const std::string bytes = Layers().bytes<CanonicalEncoder>(source);
    return XXH3_128bits(bytes.data(), bytes.size());
  }
  if (encoder.output.is_whole()) return XXH3_128bits(at, encoder.output.written(at));
  XXH3_state_t state;
  XXH3_INITSTATE(&state);
  XXH3_128bits_reset(&state);
  encoder.output.for_each_piece(
      at, [&](const auto& piece) { XXH3_128bits_update(&state, piece.data, piece.size); });
  return XXH3_128bits_digest(&state);
}

}  // namespace

void append_canonical_bytes(std::string& out, const MessageReads& message,
                            const CompareOptions& options) {
  if (any_set(options)) return append_canonical_bytes(out, normalized(message, options), {});
  CanonicalEncoder encoder;
  const char* at = encode(encoder, Access::source(message));
  if (encoder.needs_layers) {
    out += Layers().bytes<CanonicalEncoder>(Access::source(message));
  } else {
    encoder.output.append_to(out, at);
  }
}

std::string MessageReads::canonical_bytes(const CompareOptions& options) const {
  std::string out;
  append_canonical_bytes(out, *this, options);
  return out;
}

Fingerprint MessageReads::fingerprint(const CompareOptions& options) const {
  if (any_set(options)) return normalized(*this, options).fingerprint();
  XXH128_canonical_t big_endian;
  XXH128_canonicalFromHash(&big_endian, digest_of(source_));
  return {std::to_array(big_endian.digest)};
}

}  // namespace detail

std::string Fingerprint::to_string() const {
  const auto half = [&](std::size_t at) {
    return __builtin_bswap64(detail::load<std::uint64_t>(bytes.data() + at));
  };
  return fmt::format("{:016x}{:016x}", half(0), half(8));
}

}  // namespace dynmsg
