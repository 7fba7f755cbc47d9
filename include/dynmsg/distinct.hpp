#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include <dynmsg/export.hpp>
#include <dynmsg/message.hpp>
#include <dynmsg/options.hpp>
#include <dynmsg/result.hpp>

namespace dynmsg {

/// An exact set of records of one type, for removing duplicates. Its memory follows their number,
/// not their size: past 16 MiB they wait in a nameless file in `TMPDIR`. For one thread at a time;
/// using one that was moved from throws.
class DYNMSG_API DistinctRecords {
 public:
  DistinctRecords();
  DistinctRecords(DistinctRecords&& other) noexcept;
  DistinctRecords& operator=(DistinctRecords&& other) noexcept;
  ~DistinctRecords();

  /// Returns whether no equal message came before. Fails, and adds nothing, if the file does.
  [[nodiscard]] Result<bool> insert(MessageArg message, const CompareOptions& options = {});
  /// The same for a message's canonical bytes, which other threads can make beforehand.
  [[nodiscard]] Result<bool> insert_canonical(std::string_view bytes);
  [[nodiscard]] std::size_t size() const;

 private:
  class State;
  [[nodiscard]] State& state() const;
  std::unique_ptr<State> state_;
};

}  // namespace dynmsg
