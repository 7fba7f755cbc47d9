#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_set>

#include <dynmsg/schema.hpp>

#include "runtime/registry/folder_files.hpp"

namespace dynmsg::detail {

/// The versions of a followed plugin that were accepted, by which a half-written one is told.
class PluginHistory {
 public:
  /// `inputs` has one file of its own, from which `schema` was built.
  void accept(const Schema& schema, const PluginInputs& inputs);

  [[nodiscard]] const std::optional<Schema>& last_good() const noexcept { return last_good_; }

  /// Why a version that loads is taken for the first part of a longer one, if it is.
  [[nodiscard]] std::optional<std::string> sign_of_cut(const Schema& next,
                                                       const PluginInputs& inputs,
                                                       const std::optional<Schema>& host) const;

 private:
  [[nodiscard]] bool was_good(const FileTexts::value_type& file) const;

  std::optional<Schema> last_good_;
  FileTexts last_texts_;                          // That `last_good_` was built from.
  std::unordered_set<std::uint64_t> good_texts_;  // Hashes, for the files of every good version.
};

}  // namespace dynmsg::detail
