#pragma once

#include <filesystem>
#include <iosfwd>
#include <memory>
#include <string>
#include <string_view>

#include <dynmsg/result.hpp>

namespace dynmsg::detail {

/// Where a stream's bytes go.
class ByteSink {
 public:
  virtual ~ByteSink() = default;

  [[nodiscard]] virtual Result<void> write(std::string_view bytes) = 0;
  [[nodiscard]] virtual Result<void> flush() { return {}; }
  /// The last call.
  [[nodiscard]] virtual Result<void> finish() { return flush(); }
};

/// The file takes its name at `finish`, and is dropped without it.
[[nodiscard]] Result<std::unique_ptr<ByteSink>> file_sink(const std::filesystem::path& path);
[[nodiscard]] std::unique_ptr<ByteSink> descriptor_sink(int descriptor);
[[nodiscard]] std::unique_ptr<ByteSink> memory_sink(std::string& bytes);
[[nodiscard]] std::unique_ptr<ByteSink> stream_sink(std::ostream& stream);

}  // namespace dynmsg::detail
