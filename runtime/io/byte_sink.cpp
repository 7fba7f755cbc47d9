#include "runtime/io/byte_sink.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdio>
#include <ostream>
#include <random>

#include "runtime/io/file_descriptor.hpp"
#include "runtime/io/file_metadata.hpp"

namespace dynmsg::detail {
namespace {

namespace fs = std::filesystem;

class DescriptorSink : public ByteSink {
 public:
  explicit DescriptorSink(int borrowed) : descriptor_(borrowed) {}
  explicit DescriptorSink(OwnedDescriptor owned)
      : descriptor_(owned.get()), owned_(std::move(owned)) {}

  Result<void> write(std::string_view bytes) override {
    while (!bytes.empty()) {
      const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
      if (count < 0 && !should_retry(descriptor_, POLLOUT)) return cannot("write");
      if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
    }
    return {};
  }

 protected:
  [[nodiscard]] int descriptor() const noexcept { return descriptor_; }

 private:
  int descriptor_;
  OwnedDescriptor owned_;
};

// A process whose standard error is closed would otherwise print its warnings into the file.
OwnedDescriptor open_for_writing(const fs::path& path, int flags, mode_t mode = 0) {
  OwnedDescriptor file(::open(path.c_str(), flags | O_WRONLY | O_CLOEXEC, mode));
  if (!file || file.get() > STDERR_FILENO) return file;
  return OwnedDescriptor(::fcntl(file.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

// Until then, a power failure can undo a rename. Not every folder can be opened, or synced.
Result<void> sync_folder(const fs::path& name) {
  const OwnedDescriptor folder(::open(name.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (folder && ::fsync(folder.get()) != 0 && errno != EINVAL) {
    return cannot("sync the folder of the new file");
  }
  return {};
}

std::string link_to(int descriptor) { return "/proc/self/fd/" + std::to_string(descriptor); }

fs::path temporary_beside(const fs::path& target) {
  std::random_device random;
  return target.parent_path() /
         (".dynmsg-" + std::to_string(random()) + std::to_string(random()) + ".tmp");
}

// A file with no name, so that not even a kill leaves anything behind. Not all systems have them.
OwnedDescriptor unnamed_file_beside([[maybe_unused]] const fs::path& target,
                                    [[maybe_unused]] mode_t mode) {
#ifdef O_TMPFILE
  const fs::path folder = target.parent_path() / ".";
  OwnedDescriptor file = open_for_writing(folder, O_TMPFILE, mode);
  if (file && ::access(link_to(file.get()).c_str(), F_OK) == 0) return file;
#endif
  return OwnedDescriptor();
}

class ReplacingSink final : public DescriptorSink {
 public:
  /// `temporary` is the file's name, or empty if it has none.
  ReplacingSink(OwnedDescriptor file, fs::path temporary, fs::path target)
      : DescriptorSink(std::move(file)),
        temporary_(std::move(temporary)),
        target_(std::move(target)) {}
  ~ReplacingSink() override {
    if (!temporary_.empty()) ::unlink(temporary_.c_str());
  }

  Result<void> finish() override {
    if (::fsync(descriptor()) != 0 && errno != EINVAL) return cannot("write");
    if (temporary_.empty()) {
      fs::path name = temporary_beside(target_);
      if (::linkat(AT_FDCWD, link_to(descriptor()).c_str(), AT_FDCWD, name.c_str(),
                   AT_SYMLINK_FOLLOW) != 0) {
        return cannot("create");
      }
      temporary_ = std::move(name);
    }
    // Now, because running out of memory after the rename would report a failure that was none.
    const fs::path folder = target_.parent_path() / ".";
    if (::rename(temporary_.c_str(), target_.c_str()) != 0) return cannot("replace");
    temporary_.clear();
    return sync_folder(folder);
  }

 private:
  fs::path temporary_;
  fs::path target_;
};

class MemorySink final : public ByteSink {
 public:
  explicit MemorySink(std::string& bytes) : bytes_(bytes) {}
  Result<void> write(std::string_view bytes) override {
    bytes_ += bytes;
    return {};
  }

 private:
  std::string& bytes_;
};

class StreamSink final : public ByteSink {
 public:
  explicit StreamSink(std::ostream& stream) : stream_(stream) {}
  Result<void> write(std::string_view bytes) override {
    return status(stream_.write(bytes.data(), static_cast<std::streamsize>(bytes.size())));
  }
  Result<void> flush() override { return status(stream_.flush()); }

 private:
  static Result<void> status(const std::ostream& stream) {
    if (!stream) return Error(ErrorCode::io, "cannot write: the stream has failed");
    return {};
  }

  std::ostream& stream_;
};

// Whoever opened the file behind such a name would not see a replacement of it.
bool names_descriptor(const fs::path& path) {
  const fs::path folder = path.parent_path();
  return path == "/dev/stdout" || path == "/dev/stderr" || folder == "/dev/fd" ||
         folder == "/proc/self/fd";
}

// Unlike `fs::canonical`, this also follows a link to a file that does not exist yet.
// The caller's `stat` has ruled out a loop.
fs::path behind_links(fs::path path) {
  std::error_code not_a_link;
  while (true) {
    const fs::path next = fs::read_symlink(path, not_a_link);
    if (not_a_link) return path;
    path = path.parent_path() / next;
  }
}

}  // namespace

Result<std::unique_ptr<ByteSink>> file_sink(const fs::path& path) {
  struct stat old {};
  const bool exists = ::stat(path.c_str(), &old) == 0;
  if (!exists && (errno != ENOENT || !path.has_filename())) return cannot("create");
  if (exists && (!S_ISREG(old.st_mode) || names_descriptor(path))) {
    OwnedDescriptor device = open_for_writing(path, O_APPEND);
    if (!device) return cannot("write");
    return std::make_unique<DescriptorSink>(std::move(device));
  }
  // Renaming would get around a file's write protection.
  if (exists && ::faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0) return cannot("write");

  fs::path target = behind_links(path);
  // A replacement is private until it has the old file's group and permissions.
  const mode_t mode = exists ? 0600 : 0666;
  fs::path temporary;
  OwnedDescriptor file = unnamed_file_beside(target, mode);
  if (!file) {
    temporary = temporary_beside(target);
    file = open_for_writing(temporary, O_CREAT | O_EXCL, mode);
    if (!file) return cannot("create");
  }
  const int descriptor = file.get();
  auto sink =
      std::make_unique<ReplacingSink>(std::move(file), std::move(temporary), std::move(target));
  if (exists) {
    if (auto copied = copy_metadata(path, old, descriptor); !copied) return copied.error();
  }
  return sink;
}

std::unique_ptr<ByteSink> descriptor_sink(int descriptor) {
  return std::make_unique<DescriptorSink>(descriptor);
}

std::unique_ptr<ByteSink> memory_sink(std::string& bytes) {
  return std::make_unique<MemorySink>(bytes);
}

std::unique_ptr<ByteSink> stream_sink(std::ostream& stream) {
  return std::make_unique<StreamSink>(stream);
}

}  // namespace dynmsg::detail
