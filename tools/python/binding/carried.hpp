#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <dynmsg/scan.hpp>
#include <dynmsg/schema_store.hpp>

namespace dynmsg::python {

/// The type to read, and the options for records that bring their own. carried.py makes it.
struct Typing {
  std::optional<MessageType> type{};
  std::string type_name{};
  std::vector<std::string> topics{};
  bool has_envelope = false;
  std::shared_ptr<SchemaStore> store{};
  std::shared_ptr<ScanTally> tally{};

  /// Also starts the tally anew.
  [[nodiscard]] ScanOptions scan_options(MixedTypes mixed) const;
};

}  // namespace dynmsg::python
