#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tools/dev/bench/workload.hpp"

namespace google::protobuf {
class Message;
}

namespace dynmsg::bench {

/// libprotobuf as the authority that prepares the workloads and judges what the engines write.
/// Its functions throw `std::runtime_error` on a type that the schema lacks or a damaged record.
class Reference {
 public:
  /// Takes a `FileDescriptorSet` in which each file follows its imports.
  explicit Reference(std::string_view descriptor_set);
  ~Reference();

  /// An empty `DynamicMessage`, which lives as long as this object.
  [[nodiscard]] const google::protobuf::Message& prototype(const std::string& type) const;

  [[nodiscard]] std::string text_to_binary(const std::string& type, std::string_view text) const;
  /// Every message of `type` inside the records, serialized.
  [[nodiscard]] std::vector<std::string> extract(const std::string& type,
                                                 const std::vector<Workload>& containers) const;
  /// Gives the workload its records in `format`, without their unknown fields.
  void translate(Workload& workload, Format format) const;

  /// Whether `output` reads as a message equal to the binary `record`.
  [[nodiscard]] bool agrees(const std::string& type, std::string_view record, Format format,
                            std::string_view output, bool with_unknown_fields) const;

 private:
  struct Types;
  std::unique_ptr<Types> types_;
};

}  // namespace dynmsg::bench
