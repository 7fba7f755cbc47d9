#include "runtime/stream/token.hpp"

#include <xxhash.h>

#include <array>
#include <charconv>

#include <fmt/format.h>

#include "runtime/base/wording.hpp"

namespace dynmsg::detail {
namespace {

constexpr std::string_view product = "dm";
constexpr std::uint64_t version = 1;
// In the order of `Framing`.
constexpr std::string_view framing_letters = "sdtglabehm";

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool take_number(std::string_view& text, std::uint64_t& number, int base) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return error == std::errc();
}

}  // namespace

std::uint64_t hash_record(std::string_view record) noexcept {
  return XXH3_64bits(record.data(), record.size());
}

std::string make_token(const Bookmark& bookmark, std::string_view head) {
  const FramePlace& place = bookmark.place;
  const std::string fields =
      fmt::format("{}{}{}-{:x}-{:x}-{:x}-{:x}-", product, version,
                  framing_letters[static_cast<std::size_t>(bookmark.framing)], bookmark.number,
                  place.offset, place.size, place.line);
  // Only bytes before the record count, since what follows it may yet be appended.
  const std::string checked =
      fmt::format("{}{:016x}{}", fields, bookmark.record_hash, head.substr(0, place.offset));
  return fmt::format("{}{:016x}", fields, hash_record(checked));
}

Result<Bookmark> parse_token(std::string_view token) {
  const auto not_a_token = [&] {
    return Error(ErrorCode::invalid_argument,
                 fmt::format("{} is not a resumption token", quote_excerpt(token)));
  };
  std::string_view rest = token;
  std::uint64_t found_version = 0;
  if (!take_prefix(rest, product) || !take_number(rest, found_version, 10)) return not_a_token();
  if (found_version != version) {
    return Error(ErrorCode::unsupported,
                 fmt::format("the resumption token is of version {}, but this release reads "
                             "only version {}",
                             found_version, version));
  }
  const std::size_t letter = rest.empty() ? std::string_view::npos : framing_letters.find(rest[0]);
  if (letter == std::string_view::npos) return not_a_token();
  rest.remove_prefix(1);

  Bookmark bookmark{.framing = static_cast<Framing>(letter)};
  std::uint64_t check = 0;
  FramePlace& place = bookmark.place;
  for (auto* field :
       std::array{&bookmark.number, &place.offset, &place.size, &place.line, &check}) {
    if (!take_prefix(rest, "-") || !take_number(rest, *field, 16)) return not_a_token();
  }
  if (!rest.empty() || bookmark.number == 0) return not_a_token();
  return bookmark;
}

}  // namespace dynmsg::detail
