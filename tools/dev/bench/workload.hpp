#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace dynmsg::bench {

class Reference;

enum class Format : std::uint8_t { binary, json, text };

/// Records of one type. Every engine reads the same bytes, which dynmsg had no part in making.
struct Workload {
  std::string name;
  std::string type;
  /// By `Format`. JSON and text are empty until `Reference::translate` fills them in.
  std::array<std::vector<std::string>, 3> encodings{};
  bool is_extra = false;  ///< It does not count in the means.

  [[nodiscard]] const std::vector<std::string>& records(Format format = Format::binary) const {
    return encodings.at(static_cast<std::size_t>(format));
  }
  [[nodiscard]] std::size_t size() const { return records().size(); }
  [[nodiscard]] std::size_t binary_bytes() const;
};

/// Where the records of the standard workloads come from.
struct Sources {
  std::filesystem::path data;
  std::filesystem::path onnx_models;
  std::filesystem::path descriptors;
};

// These throw `std::runtime_error`, naming the file, on one that is missing or damaged.

[[nodiscard]] std::string read_file(const std::filesystem::path& path);
[[nodiscard]] Workload standard_workload(const std::string& name, const Sources& sources,
                                         const Reference& reference);
/// The taxi `Example`s as a message of scalar fields.
[[nodiscard]] Workload flat_taxi(const Workload& examples, const Reference& reference);
[[nodiscard]] Workload packed_varints(const Reference& reference);
/// `framing` is `single`, `delimited` or `tfrecord`.
[[nodiscard]] Workload own_workload(const std::string& type, std::string_view framing,
                                    const std::vector<std::string>& files);

}  // namespace dynmsg::bench
