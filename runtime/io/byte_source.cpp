#include "runtime/io/byte_source.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>
#include <istream>

#include "runtime/io/file_descriptor.hpp"

namespace dynmsg::detail {
namespace {

constexpr std::size_t least_read_size = std::size_t{64} << 10;

class DescriptorSource final : public ByteSource {
 public:
  explicit DescriptorSource(int borrowed) : descriptor_(borrowed) {}
  explicit DescriptorSource(OwnedDescriptor owned)
      : descriptor_(owned.get()), owned_(std::move(owned)) {}

  Result<std::size_t> read(std::span<char> into, std::size_t /*needed*/) override {
    while (true) {
      const ssize_t count = ::read(descriptor_, into.data(), into.size());
      if (count >= 0) return static_cast<std::size_t>(count);
      if (!should_retry(descriptor_, POLLIN)) return cannot("read");
    }
  }

  std::optional<std::uint64_t> remaining() override {
    struct stat status {};
    if (::fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
    const off_t position = ::lseek(descriptor_, 0, SEEK_CUR);
    // The kernel's own files claim to be empty whatever they hold.
    if (position < 0 || position > status.st_size || status.st_size == 0) return std::nullopt;
    return status.st_size - position;
  }

  void seek(std::uint64_t count) override {
    ::lseek(descriptor_, static_cast<off_t>(count), SEEK_CUR);
  }

  bool peek(std::uint64_t distance, std::span<char> into) override {
    const off_t start = ::lseek(descriptor_, 0, SEEK_CUR) + static_cast<off_t>(distance);
    return ::pread(descriptor_, into.data(), into.size(), start) == std::ssize(into);
  }

 private:
  int descriptor_;
  OwnedDescriptor owned_;
};

class MemorySource final : public ByteSource {
 public:
  explicit MemorySource(std::string_view bytes) : bytes_(bytes) {}

  Result<std::size_t> read(std::span<char> into, std::size_t /*needed*/) override {
    const std::size_t count = bytes_.copy(into.data(), into.size());
    bytes_.remove_prefix(count);
    return count;
  }
  std::optional<std::uint64_t> remaining() override { return bytes_.size(); }
  void seek(std::uint64_t count) override { bytes_.remove_prefix(count); }
  bool peek(std::uint64_t distance, std::span<char> into) override {
    return distance <= bytes_.size() &&
           bytes_.copy(into.data(), into.size(), distance) == into.size();
  }

 private:
  std::string_view bytes_;
};

// Works on the stream's buffer, so that reaching the end trips no exception mask.
class StreamSource final : public ByteSource {
 public:
  explicit StreamSource(std::istream& stream) : stream_(stream) {}

  Result<std::size_t> read(std::span<char> into, std::size_t needed) override {
    if (stream_.fail()) return Error(ErrorCode::io, "cannot read: the stream has failed");
    try {
      std::streambuf& buffer = *stream_.rdbuf();
      const auto ready = static_cast<std::size_t>(std::max<std::streamsize>(buffer.in_avail(), 0));
      const auto count =
          static_cast<std::streamsize>(std::min(into.size(), std::max(needed, ready)));
      return static_cast<std::size_t>(buffer.sgetn(into.data(), count));
    } catch (const std::ios_base::failure& failure) {
      return Error(ErrorCode::io, "cannot read: " + failure.code().message());
    }
  }

  std::optional<std::uint64_t> remaining() override {
    if (stream_.fail()) return std::nullopt;
    const std::streamoff here = move(0, std::ios::cur);
    if (here < 0) return std::nullopt;
    const std::streamoff end = move(0, std::ios::end);
    if (end < 0) return std::nullopt;
    move(here, std::ios::beg);
    return std::max<std::streamoff>(end - here, 0);
  }

  void seek(std::uint64_t count) override {
    move(static_cast<std::streamoff>(count), std::ios::cur);
  }

 private:
  std::streamoff move(std::streamoff offset, std::ios::seekdir from) {
    return stream_.rdbuf()->pubseekoff(offset, from, std::ios::in);
  }

  std::istream& stream_;
};

}  // namespace

Result<std::unique_ptr<ByteSource>> file_source(const std::filesystem::path& path) {
  OwnedDescriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return cannot("open");
  struct stat status {};
  if (::fstat(file.get(), &status) == 0 && S_ISDIR(status.st_mode)) return cannot("read", EISDIR);
  return std::make_unique<DescriptorSource>(std::move(file));
}

std::unique_ptr<ByteSource> descriptor_source(int descriptor) {
  return std::make_unique<DescriptorSource>(descriptor);
}

std::unique_ptr<ByteSource> memory_source(std::string_view bytes) {
  return std::make_unique<MemorySource>(bytes);
}

std::unique_ptr<ByteSource> stream_source(std::istream& stream) {
  return std::make_unique<StreamSource>(stream);
}

std::optional<std::uint64_t> InputBuffer::remaining() {
  const auto unread = source_->remaining();
  if (!unread) return std::nullopt;
  return *unread + window().size();
}

std::optional<std::string> InputBuffer::peek(std::uint64_t start, std::size_t size) {
  std::string bytes(start < taken_ ? window().substr(start - offset(), size) : "");
  const std::size_t at_hand = bytes.size();
  if (at_hand == size) return bytes;
  bytes.resize(size);
  if (!source_->peek(start + at_hand - taken_, std::span(bytes).subspan(at_hand))) {
    return std::nullopt;
  }
  return bytes;
}

Result<void> InputBuffer::make_room(std::size_t size) {
  if (begin_ > 0) {
    std::memmove(data_.get(), data_.get() + begin_, end_ - begin_);
    end_ -= begin_;
    begin_ = 0;
  }
  if (end_ < capacity_) return {};
  // At most double what has arrived. The slack keeps growth geometric for small steps.
  const std::size_t capacity =
      std::max(least_read_size, std::clamp(size, capacity_ + capacity_ / 4, 2 * capacity_));
  char* old = data_.release();
  char* grown = static_cast<char*>(std::realloc(old, capacity));
  data_.reset(grown != nullptr ? grown : old);
  if (grown == nullptr) {
    return Error(ErrorCode::limit_exceeded,
                 "out of memory after " + std::to_string(end_) + " bytes of the record");
  }
  capacity_ = capacity;
  return {};
}

Result<bool> InputBuffer::read_until(std::size_t size) {
  while (end_ - begin_ < size) {
    if (ended_) return false;
    if (auto room = make_room(size); !room) return room.error();
    if (before_read_) before_read_();
    // Reading no further ahead than a block leaves spare capacity untouched, and so not resident.
    const std::size_t needed = size - end_;
    const std::size_t most = std::min(capacity_ - end_, std::max(needed, least_read_size));
    const auto count = source_->read({data_.get() + end_, most}, needed);
    if (!count) return count.error();
    if (taken_ < head_size) {
      head_.append(data_.get() + end_, std::min(*count, head_size - head_.size()));
    }
    end_ += *count;
    taken_ += *count;
    ended_ = *count == 0;
  }
  return true;
}

Result<bool> InputBuffer::skip(std::uint64_t count) {
  while (count > window().size()) {
    count -= window().size();
    begin_ = end_;
    if (const auto unread = taken_ >= head_size ? source_->remaining() : std::nullopt) {
      const std::uint64_t step = std::min(count, *unread);
      source_->seek(step);
      taken_ += step;
      return step == count;
    }
    if (auto filled = fill(1); !filled || !*filled) return filled;
  }
  consume(count);
  return true;
}

}  // namespace dynmsg::detail
