#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "io/inputs.hpp"

// Work on records with all cores, with the same output as one would give.

namespace dynmsg::cli {

/// A command's work on a run of records.
class Share {
 public:
  explicit Share(const MessageType& type) : message(type) {}
  virtual ~Share() = default;

  /// Runs on any thread, so it may change only this object and the output that it was made with.
  virtual void work(const InputRecord& record) = 0;
  /// Adds what `work` has found since the last call to the command's result. Runs on the main
  /// thread in input order, while the records still exist.
  virtual void hand_in() {}

  std::optional<Error> doubt;  ///< About the type, from `decode`.

 protected:
  void decode(const InputRecord& record) {
    InputRecord asked = record;
    asked.tests_type = record.tests_type && !doubt;
    if (const std::optional<Error> found = asked.decode(message)) doubt = found;
  }

  DynamicMessage message;
};

/// Called on the main thread. The output is `Context::output()` for work that stays there.
using ShareMaker = std::function<std::unique_ptr<Share>(Output& output)>;

/// Has shares work on all records, while this thread reads and writes. An exception of theirs is
/// thrown here, after all output that comes before it.
void share_out(Context& context, Inputs& inputs, const ShareMaker& make);

}  // namespace dynmsg::cli
