#include "args/arguments.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include <fmt/format.h>

#include <dynmsg/error.hpp>

namespace dynmsg::cli {
namespace {

struct Unit {
  std::string_view name;
  std::uint64_t factor;
};

constexpr std::array<Unit, 11> units{{
    {"", 1},
    {"b", 1},
    {"k", 1'000},
    {"kb", 1'000},
    {"m", 1'000'000},
    {"mb", 1'000'000},
    {"g", 1'000'000'000},
    {"gb", 1'000'000'000},
    {"kib", 1 << 10},
    {"mib", 1 << 20},
    {"gib", 1 << 30},
}};

std::optional<std::uint64_t> number_in(const Arguments& arguments, std::string_view option,
                                       std::span<const Unit> allowed, std::string_view expected) {
  const auto text = arguments.value(option);
  if (!text) return std::nullopt;
  std::uint64_t number = 0;
  const char* last = text->data() + text->size();
  const auto [end, error] = std::from_chars(text->data(), last, number);
  std::string suffix(end, last);
  for (char& letter : suffix)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  const auto unit = std::find_if(allowed.begin(), allowed.end(),
                                 [&](const Unit& candidate) { return candidate.name == suffix; });
  if (error != std::errc() || unit == allowed.end() ||
      number > std::numeric_limits<std::uint64_t>::max() / unit->factor) {
    usage_error(fmt::format("--{} takes {}, not \"{}\"", option, expected, *text));
  }
  return number * unit->factor;
}

}  // namespace

bool Arguments::has(std::string_view option) const { return given.contains(option); }

std::span<const std::string> Arguments::values(std::string_view option) const {
  const auto found = given.find(option);
  if (found == given.end()) return {};
  return found->second;
}

std::optional<std::string> Arguments::value(std::string_view option) const {
  const auto all = values(option);
  if (all.empty()) return std::nullopt;
  return all.back();
}

std::optional<std::uint64_t> Arguments::count(std::string_view option) const {
  return number_in(*this, option, std::span(units).first(1), "a whole number");
}

std::optional<std::uint64_t> Arguments::byte_size(std::string_view option) const {
  return number_in(*this, option, units, "a size such as 50000, 50k or 16MiB");
}

void usage_error(std::string message, std::string hint) {
  throw Exception(Error(ErrorCode::invalid_argument, std::move(message), {}, std::move(hint)));
}

}  // namespace dynmsg::cli
