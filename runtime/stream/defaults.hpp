#pragma once

#include <filesystem>

#include <dynmsg/file_format.hpp>

// What readers and writers assume where their options are silent.

namespace dynmsg::detail {

[[nodiscard]] constexpr Format default_format(Framing framing) noexcept {
  return framing == Framing::lines || framing == Framing::array ? Format::json : Format::binpb;
}

/// The options, with what they leave empty taken from the file's name.
template <class Options>
[[nodiscard]] Options completed_by_name(Options options, const std::filesystem::path& path) {
  const FileFormat named = file_format_of(path);
  if (!options.format) options.format = named.format;
  if (!options.framing) options.framing = named.framing;
  if (!options.compression) options.compression = named.compression;
  if (options.name.empty()) options.name = path.string();
  return options;
}

}  // namespace dynmsg::detail
