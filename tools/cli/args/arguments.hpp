#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "command.hpp"

namespace dynmsg::cli {

/// What the user gave a command. Options go by their long names; one that the command does not
/// declare counts as not given. A value of the wrong form throws.
struct Arguments {
  std::vector<std::string> operands;
  std::map<std::string, std::vector<std::string>, std::less<>> given;

  [[nodiscard]] bool has(std::string_view option) const;
  [[nodiscard]] std::span<const std::string> values(std::string_view option) const;
  [[nodiscard]] std::optional<std::string> value(std::string_view option) const;
  /// A whole number that is not negative.
  [[nodiscard]] std::optional<std::uint64_t> count(std::string_view option) const;
  /// The same, with an optional unit: `k`, `M` or `G` for powers of 1,000, and `KiB`, `MiB` or
  /// `GiB` for powers of 1,024.
  [[nodiscard]] std::optional<std::uint64_t> byte_size(std::string_view option) const;
};

/// Reads the words after the command's name. With `--help` among them, nothing else is checked.
[[nodiscard]] Arguments parse_arguments(const Command& command, std::vector<std::string> words);

/// Throws the error for a command line that cannot be carried out.
[[noreturn]] void usage_error(std::string message, std::string hint = {});

}  // namespace dynmsg::cli
