#include "descriptors/input/read_file.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "runtime/base/limits.hpp"

namespace dynmsg::detail {

Result<std::string> read_schema_file(const std::filesystem::path& path) {
  const auto read_error = [&] {
    const std::string cause = std::generic_category().message(errno);
    return Error(ErrorCode::io, "cannot read the schema: " + cause, {.file = path.string()});
  };
  std::error_code not_regular;
  const std::uintmax_t size = std::filesystem::file_size(path, not_regular);
  if (!not_regular && size > size_ceiling) return too_large(size_ceiling).with_file(path.string());

  const auto close = [](std::FILE* file) { std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rbe"), close);
  if (file == nullptr) return read_error();
  std::string bytes;
  if (!not_regular) bytes.reserve(size);
  std::array<char, 16384> block;
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file.get())) {
    if (bytes.size() + count > size_ceiling)
      return too_large(size_ceiling).with_file(path.string());
    bytes.append(block.data(), count);
  }
  if (std::ferror(file.get()) != 0) return read_error();
  return bytes;
}

}  // namespace dynmsg::detail
