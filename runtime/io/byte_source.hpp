#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <dynmsg/result.hpp>

namespace dynmsg::detail {

/// Where a stream's bytes come from.
class ByteSource {
 public:
  virtual ~ByteSource() = default;

  /// Reads at least one byte, or none at the end. It waits for no more than `needed`.
  [[nodiscard]] virtual Result<std::size_t> read(std::span<char> into, std::size_t needed) = 0;
  /// How many bytes are left, if the source can tell. One that can tell can also `seek`.
  [[nodiscard]] virtual std::optional<std::uint64_t> remaining() { return std::nullopt; }
  /// Moves ahead by at most `remaining()` bytes.
  virtual void seek(std::uint64_t /*count*/) {}
  /// Reads from `distance` bytes ahead, and stays where it is. False unless it fills `into`.
  [[nodiscard]] virtual bool peek(std::uint64_t /*distance*/, std::span<char> /*into*/) {
    return false;
  }
};

[[nodiscard]] Result<std::unique_ptr<ByteSource>> file_source(const std::filesystem::path& path);
[[nodiscard]] std::unique_ptr<ByteSource> descriptor_source(int descriptor);
[[nodiscard]] std::unique_ptr<ByteSource> memory_source(std::string_view bytes);
[[nodiscard]] std::unique_ptr<ByteSource> stream_source(std::istream& stream);

/// A window that slides over a source. It grows only as bytes really arrive.
class InputBuffer {
 public:
  /// How many of the first bytes `head` keeps. Stored tokens depend on it.
  static constexpr std::size_t head_size = 1024;

  explicit InputBuffer(std::unique_ptr<ByteSource> source, std::function<void()> before_read = {})
      : source_(std::move(source)), before_read_(std::move(before_read)) {}

  /// The bytes read and not yet consumed. They stay in place until the next `fill` or `skip`.
  [[nodiscard]] std::string_view window() const noexcept {
    return {data_.get() + begin_, end_ - begin_};
  }
  /// Of the window's first byte.
  [[nodiscard]] std::uint64_t offset() const noexcept { return taken_ - (end_ - begin_); }
  [[nodiscard]] std::uint64_t taken() const noexcept { return taken_; }
  [[nodiscard]] std::string_view head() const noexcept { return head_; }
  /// From the window's first byte to the end, if the source can tell.
  [[nodiscard]] std::optional<std::uint64_t> remaining();

  /// Widens the window to `size` bytes. False if the source ends first.
  [[nodiscard]] Result<bool> fill(std::size_t size) {
    return end_ - begin_ >= size ? Result<bool>(true) : read_until(size);
  }
  /// Drops bytes of the window.
  void consume(std::size_t count) noexcept { begin_ += count; }
  /// Drops any number of bytes, seeking where it can. False if the source ends first.
  [[nodiscard]] Result<bool> skip(std::uint64_t count);
  /// A copy of the bytes at `start`, which is at least `offset()`, if the source can seek.
  [[nodiscard]] std::optional<std::string> peek(std::uint64_t start, std::size_t size);

 private:
  struct Free {
    void operator()(char* data) const noexcept { std::free(data); }
  };

  [[nodiscard]] Result<bool> read_until(std::size_t size);
  [[nodiscard]] Result<void> make_room(std::size_t size);

  std::unique_ptr<ByteSource> source_;
  std::function<void()> before_read_;
  // From `realloc`, which grows a large block without holding two copies of it.
  std::unique_ptr<char, Free> data_;
  std::size_t capacity_ = 0;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::uint64_t taken_ = 0;
  bool ended_ = false;
  std::string head_;
};

}  // namespace dynmsg::detail
