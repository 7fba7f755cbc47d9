#include "io/distinct_records.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include <dynmsg/error.hpp>

namespace dynmsg::cli {
namespace {

constexpr std::size_t most_in_memory = std::size_t{16} << 20;

[[noreturn]] void fail(const std::string& action) {
  throw Exception(
      {ErrorCode::io,
       "cannot " + action + " a temporary file: " + std::generic_category().message(errno),
       {},
       "set TMPDIR to a folder with room for the distinct records"});
}

std::fstream open_unnamed_file() {
  const char* folder = std::getenv("TMPDIR");
  std::string name = std::string(folder && *folder ? folder : "/tmp") + "/dynmsg-XXXXXX";
  const int descriptor = ::mkstemp(name.data());
  if (descriptor < 0) fail("create");
  std::fstream file(name, std::ios::in | std::ios::out | std::ios::binary);
  ::unlink(name.c_str());
  ::close(descriptor);
  return file;
}

}  // namespace

bool DistinctRecords::insert(std::size_t hash, std::string_view bytes) {
  const auto [first, last] = extents_.equal_range(hash);
  for (auto candidate = first; candidate != last; ++candidate) {
    if (holds(candidate->second, bytes)) return false;
  }
  if (!recent_.empty() && recent_.size() + bytes.size() > most_in_memory) spill();
  extents_.emplace(hash, Extent{file_size_ + recent_.size(), bytes.size()});
  recent_ += bytes;
  return true;
}

bool DistinctRecords::holds(const Extent& extent, std::string_view bytes) {
  if (extent.size != bytes.size()) return false;
  if (extent.offset >= file_size_) {
    return std::string_view(recent_).substr(extent.offset - file_size_, extent.size) == bytes;
  }
  read_back_.resize(extent.size);
  file_.seekg(static_cast<std::streamoff>(extent.offset));
  if (!file_.read(read_back_.data(), std::ssize(read_back_))) fail("read");
  return read_back_ == bytes;
}

void DistinctRecords::spill() {
  if (!file_.is_open()) file_ = open_unnamed_file();
  file_.seekp(static_cast<std::streamoff>(file_size_));
  if (!file_.write(recent_.data(), std::ssize(recent_)).flush()) fail("write");
  file_size_ += recent_.size();
  recent_.clear();
}

}  // namespace dynmsg::cli
