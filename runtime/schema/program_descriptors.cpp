#include "runtime/schema/program_descriptors.hpp"

#include <algorithm>
#include <array>
#include <cstddef>

#include <dynmsg/diagnostics.hpp>

#include "descriptors/source/descriptor.hpp"
#include "descriptors/source/wire_fields.hpp"
#include "runtime/io/compression.hpp"

namespace dynmsg::detail {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t longest_file_name = 1024;
/// Enough for the tag, length and text of the name.
constexpr std::size_t descriptor_head_size = longest_file_name + 3;
constexpr std::size_t largest_packed_descriptor = std::size_t{16} << 20;
/// What Go's gzip writer starts with: deflate, and no name or time.
constexpr std::string_view go_gzip_header = "\x1f\x8b\x08\0\0\0\0\0"sv;

bool is_name_of(std::string_view text, std::string_view punctuation) {
  return !text.empty() && std::all_of(text.begin(), text.end(), [&](char each) {
    return (each >= '0' && each <= '9') || (each >= 'a' && each <= 'z') ||
           (each >= 'A' && each <= 'Z') || punctuation.find(each) != std::string_view::npos;
  });
}

bool is_file_name(std::string_view text) {
  return text.size() <= longest_file_name && text.ends_with(".proto") &&
         text.find('\n') == std::string_view::npos && looks_like_text(text);
}

/// Whether the bytes start with the field that names a file. It is asked of every line feed.
bool starts_with_file_name(std::string_view bytes) {
  if (bytes.size() < 3 || bytes[0] != '\n') return false;
  const auto low = static_cast<unsigned char>(bytes[1]);
  const std::size_t size =
      low < 0x80 ? low : (low & 0x7fU) | std::size_t{static_cast<unsigned char>(bytes[2])} << 7;
  const std::string_view name = bytes.substr(low < 0x80 ? 2 : 3, size);
  return name.size() == size && is_file_name(name);
}

/// A message, enum, service or extension starts with its name.
bool is_definition(std::string_view bytes) {
  FieldScanner field(bytes);
  if (!field.next() || field.number() != name_field || !field.is_delimited() ||
      !is_name_of(field.bytes(), "_")) {
    return false;
  }
  while (field.next()) {
  }
  return true;
}

bool is_message(std::string_view bytes) {
  for (FieldScanner field(bytes); field.next();) {
  }
  return true;
}

/// Reads fields for as long as they can be those of one file. Nothing marks its end, and in Go any
/// other constant may follow it.
class DescriptorExtent {
 public:
  explicit DescriptorExtent(std::string_view bytes) {
    try {
      for (FieldScanner field(bytes); field.next();) {
        examined_ += field.whole().size();
        if (!take(field)) break;
        size_ += field.whole().size();
        last_number_ = field.number();
      }
    } catch (const DamagedBytes& damage) {
      examined_ = std::max(examined_, static_cast<std::size_t>(damage.at - bytes.data()));
    }
  }

  /// 0 if it is only a name, perhaps with a package, as chance can make one.
  [[nodiscard]] std::size_t size() const {
    return last_number_ > FileProto::package_field ? size_ : 0;
  }
  [[nodiscard]] std::size_t examined() const { return examined_; }

 private:
  bool take(const FieldScanner& field) {
    // Generators write the fields in order.
    if (field.number() < last_number_) return false;
    const bool is_first = field.number() > last_number_;
    if (field.is_varint()) {
      if (field.number() == FileProto::edition_field) return is_first && has_edition_;
      return (field.number() == FileProto::public_imports_field ||
              field.number() == FileProto::weak_imports_field) &&
             field.varint() < imports_;
    }
    if (!field.is_delimited()) return false;
    const std::string_view bytes = field.bytes();
    switch (field.number()) {
      case name_field: return is_first;
      case FileProto::package_field: return is_first && is_name_of(bytes, "_.");
      case FileProto::imports_field:
        ++imports_;
        return bytes.size() <= longest_file_name &&
               bytes.find(".proto") != std::string_view::npos && looks_like_text(bytes);
      case FileProto::messages_field:
      case FileProto::enums_field:
      case FileProto::services_field:
      case FileProto::extensions_field: return is_definition(bytes);
      case info(ElementKind::file).options_number:
      case FileProto::source_info_field: return is_first && is_message(bytes);
      case FileProto::syntax_field:
        has_edition_ = bytes == "editions";
        return is_first && (has_edition_ || bytes == "proto2" || bytes == "proto3");
      case FileProto::option_imports_field: return has_edition_ && is_file_name(bytes);
      default: return false;
    }
  }

  std::size_t size_ = 0;
  std::size_t examined_ = 0;
  std::size_t imports_ = 0;
  int last_number_ = 0;
  bool has_edition_ = false;
};

class ProgramScanner {
 public:
  explicit ProgramScanner(std::string_view program)
      : program_(program), budget_(16 * program.size() + (std::size_t{32} << 20)) {}

  Result<std::string> scan() {
    find_each("\n", &ProgramScanner::take_plain);
    find_each(go_gzip_header, &ProgramScanner::take_packed);
    if (work_ > budget_) {
      return Error(ErrorCode::limit_exceeded, "too much of the program looks like descriptors");
    }
    if (!set_.empty()) return std::move(set_);
    return Error(ErrorCode::not_found, "the program holds no descriptors", {},
                 "they may be in a shared library that it loads; the lite runtime keeps none");
  }

 private:
  /// `take` returns how many bytes need no further look.
  void find_each(std::string_view mark, std::size_t (ProgramScanner::*take)(std::string_view)) {
    for (std::size_t at = program_.find(mark); at != std::string_view::npos && work_ <= budget_;) {
      at = program_.find(mark, at + std::max<std::size_t>((this->*take)(program_.substr(at)), 1));
    }
  }

  std::size_t take_plain(std::string_view bytes) {
    if (!starts_with_file_name(bytes)) return 0;
    // What follows a descriptor by chance can claim any length, so the work has a bound.
    const DescriptorExtent extent(bytes);
    work_ += extent.examined();
    if (extent.size() > 0) FieldWriter(set_).delimited(1, bytes.substr(0, extent.size()));
    return extent.size();
  }

  std::size_t take_packed(std::string_view bytes) {
    InputBuffer packed(memory_source(bytes));
    InputBuffer plain(decompressing(packed, Compression::gzip));
    // The bytes after the gzip data are an error to the reader, which has given all by then.
    static_cast<void>(plain.fill(descriptor_head_size));
    if (starts_with_file_name(plain.window())) {
      static_cast<void>(plain.fill(largest_packed_descriptor));
    }
    work_ += packed.offset() + plain.window().size() + descriptor_head_size;
    // A gzip member that follows at once is read with this one, and found again by itself.
    take_plain(plain.window());
    return 0;
  }

  std::string_view program_;
  std::size_t budget_;
  std::size_t work_ = 0;
  std::string set_;
};

}  // namespace

bool is_program(std::string_view bytes) noexcept {
  constexpr std::array marks{"\177ELF"sv,          "!<arch>\n"sv,        "MZ"sv,
                             "\xcf\xfa\xed\xfe"sv, "\xce\xfa\xed\xfe"sv, "\xca\xfe\xba\xbe"sv};
  return std::any_of(marks.begin(), marks.end(),
                     [&](std::string_view mark) { return bytes.starts_with(mark); });
}

Result<std::string> find_program_descriptors(std::string_view program) {
  return ProgramScanner(program).scan();
}

}  // namespace dynmsg::detail
