#include <dynmsg/distinct.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

#include "runtime/base/hashing.hpp"
#include "runtime/io/file_descriptor.hpp"

namespace dynmsg {

class DistinctRecords::State {
 public:
  Result<bool> insert(std::string_view bytes) {
    if (4 * (size + 1) > 3 * slots_.size()) grow();
    const std::uint64_t hash = detail::hash_bytes(bytes, detail::hash_secret().seed) | 1;
    std::size_t at = home_of(hash);
    for (; slots_[at].hash != 0; at = after(at)) {
      if (slots_[at].hash != hash || slots_[at].size != bytes.size()) continue;
      const Result<std::string_view> held = bytes_of(slots_[at]);
      if (!held) return held.error();
      if (*held == bytes) return false;
    }
    if (!recent_.empty() && recent_.size() + bytes.size() > most_in_memory) {
      if (const Result<void> spilled = spill(); !spilled) return spilled.error();
    }
    const std::uint64_t offset = file_size_ + recent_.size();
    recent_ += bytes;
    slots_[at] = {hash, offset, bytes.size()};
    ++size;
    return true;
  }

  std::size_t size = 0;

 private:
  static constexpr std::size_t most_in_memory = std::size_t{16} << 20;

  /// Of a hash table with linear probing.
  struct Slot {
    std::uint64_t hash = 0;    ///< Odd, or 0 in a free slot.
    std::uint64_t offset = 0;  ///< In the file followed by `recent_`.
    std::size_t size = 0;
  };

  static Error file_error(const std::string& action, int number = errno) {
    return detail::cannot(action + " a temporary file", number)
        .with_hint("set TMPDIR to a folder with room for the distinct records");
  }

  /// Calls `pread` or `pwrite` until all is moved.
  template <class Call, class Byte>
  bool transfer(Call call, Byte* data, std::size_t count, std::uint64_t offset) const {
    for (std::size_t done = 0; done < count;) {
      const ssize_t moved =
          call(file_.get(), data + done, count - done, static_cast<off_t>(offset + done));
      if (moved == 0) errno = EIO;
      if (moved <= 0 && errno != EINTR) return false;
      if (moved > 0) done += static_cast<std::size_t>(moved);
    }
    return true;
  }

  [[nodiscard]] std::size_t home_of(std::uint64_t hash) const {
    return (hash >> 1) & (slots_.size() - 1);
  }
  [[nodiscard]] std::size_t after(std::size_t at) const { return (at + 1) & (slots_.size() - 1); }

  void grow() {
    std::vector<Slot> old(slots_.empty() ? 64 : 2 * slots_.size());
    old.swap(slots_);
    for (const Slot& slot : old) {
      if (slot.hash == 0) continue;
      std::size_t at = home_of(slot.hash);
      while (slots_[at].hash != 0) at = after(at);
      slots_[at] = slot;
    }
  }

  Result<std::string_view> bytes_of(const Slot& slot) {
    if (slot.offset >= file_size_) {
      return std::string_view(recent_).substr(slot.offset - file_size_, slot.size);
    }
    read_back_.resize(slot.size);
    if (!transfer(::pread, read_back_.data(), slot.size, slot.offset)) return file_error("read");
    return std::string_view(read_back_);
  }

  Result<void> spill() {
    if (!file_) {
      const char* folder = std::getenv("TMPDIR");
      std::string name = std::string(folder && *folder ? folder : "/tmp") + "/dynmsg-XXXXXX";
      file_ = detail::OwnedDescriptor(::mkostemp(name.data(), O_CLOEXEC));
      if (!file_) return file_error("create");
      ::unlink(name.c_str());
    }
    if (!transfer(::pwrite, recent_.data(), recent_.size(), file_size_)) return file_error("write");
    file_size_ += recent_.size();
    recent_.clear();
    return {};
  }

  std::vector<Slot> slots_;
  detail::OwnedDescriptor file_;
  std::uint64_t file_size_ = 0;
  std::string recent_;
  std::string read_back_;
};

DistinctRecords::DistinctRecords() : state_(std::make_unique<State>()) {}
DistinctRecords::DistinctRecords(DistinctRecords&& other) noexcept = default;
DistinctRecords& DistinctRecords::operator=(DistinctRecords&& other) noexcept = default;
DistinctRecords::~DistinctRecords() = default;

DistinctRecords::State& DistinctRecords::state() const {
  if (!state_) detail::raise({ErrorCode::invalid_argument, "the set was moved from"});
  return *state_;
}

Result<bool> DistinctRecords::insert(MessageArg message, const CompareOptions& options) {
  return insert_canonical(message.canonical_bytes(options));
}

Result<bool> DistinctRecords::insert_canonical(std::string_view bytes) {
  return state().insert(bytes);
}

std::size_t DistinctRecords::size() const { return state().size; }

}  // namespace dynmsg
