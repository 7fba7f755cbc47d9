#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <dynmsg/compat.hpp>

#include "runtime/base/definitions.hpp"

namespace dynmsg::detail {

/// What the messages and enums of one schema have `reserved`. Only descriptors hold that, so each
/// file's is read when it is first asked about.
class Reservations {
 public:
  struct Reserved {
    std::map<std::int32_t, std::int32_t> last_by_first;
    std::set<std::string, std::less<>> names;
  };

  /// Valid while this object lives.
  [[nodiscard]] const Reserved& of(const ElementDef& type);
  [[nodiscard]] bool has_number(const ElementDef& type, std::int32_t number);
  [[nodiscard]] bool has_name(const ElementDef& type, std::string_view name);

 private:
  void read_types(MessageView holder, std::string_view list, std::string_view scope);

  std::set<const FileDef*> files_read_;
  std::map<std::string, Reserved> by_type_;
};

/// Pairs of an old type and the new one that reads its data.
struct ComparedTypes {
  std::vector<std::pair<const MessageDef*, const MessageDef*>> messages;
  std::vector<std::pair<const EnumDef*, const EnumDef*>> enums;
};

/// The numbers and names that were used or reserved, and are now neither. Sorted by path.
[[nodiscard]] std::vector<CompatWarning> reservation_warnings(const ComparedTypes& types);

}  // namespace dynmsg::detail
