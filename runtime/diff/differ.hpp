#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "runtime/diff/diff_rules.hpp"
#include "runtime/wire/payload_budget.hpp"

namespace dynmsg::detail {

/// The elements of a list, or the records of a stream, without those that are ignored.
class Elements {
 public:
  Elements(FieldKind kind, const MessageDef* type, const Cell& list, const FieldRule& rule);

  [[nodiscard]] std::size_t size() const { return filtered_ ? kept_.size() : list_.size; }
  /// In the whole list.
  [[nodiscard]] std::size_t position(std::size_t at) const { return filtered_ ? kept_[at] : at; }
  [[nodiscard]] Cell operator[](std::size_t at) const { return element(list_, kind, position(at)); }

  const FieldKind kind;
  const MessageDef* const type;  ///< Null unless they are messages.

 private:
  Cell list_;
  bool filtered_;
  std::vector<std::size_t> kept_;
};

/// Walks two trees of equal types side by side. It recurses for each level, and throws
/// `NestedTooDeep` past the ceiling. A function that returns a bool says whether to go on.
class Differ {
 public:
  Differ(const DiffRules& rules, const DifferenceVisitor& visit) : rules_(rules), visit_(visit) {}

  [[nodiscard]] bool run(Both<Source> messages) {
    return plainly_equal(messages) || this->messages(messages);
  }
  /// The same for a pair of records, of which one has the number 0 if it is absent.
  [[nodiscard]] bool records(Both<Source> messages, Both<std::uint64_t> numbers);
  [[nodiscard]] std::vector<Edit> align(const Both<Elements>& lists, const FieldRule& rule);

 private:
  using Fields = Both<const FieldDef*>;
  /// Null on a side that lacks the value.
  using Cells = Both<const Cell*>;

  /// One step of the path to the values at hand.
  struct Step {
    const FieldDef* field;
    Both<std::size_t> index{};
    Cell key{};
    std::shared_ptr<const void> payloads{};  ///< If the step leads into those of two `Any`s.
  };

  /// Refers to `lists` and `rule`.
  [[nodiscard]] Sequences sequences_of(const Both<Elements>& lists, const FieldRule& rule);
  [[nodiscard]] bool plainly_equal(Both<Source> messages) const;
  [[nodiscard]] bool same(const Both<Elements>& lists, std::size_t before, std::size_t after);
  [[nodiscard]] bool messages(Both<Source> messages);
  [[nodiscard]] bool field(Both<Source> parents, std::uint32_t index);
  [[nodiscard]] bool values(Fields fields, Cells cells);
  [[nodiscard]] bool lists(Fields fields, const Both<Cell>& cells, Both<const FieldRule*> rules);
  [[nodiscard]] bool maps(Fields fields, const Both<Cell>& cells, Both<const FieldRule*> rules);
  [[nodiscard]] bool payloads(Both<Source> anys, const Both<Cell>& cells, Cells present);
  [[nodiscard]] bool unknown_fields(Both<Source> messages);
  [[nodiscard]] bool report(Fields fields, Cells cells);
  [[nodiscard]] bool report(Difference& difference);
  [[nodiscard]] std::string spell(std::span<const Step> steps, std::size_t side) const;

  const DiffRules& rules_;
  const DifferenceVisitor& visit_;
  std::vector<Step> steps_;
  Both<std::uint64_t> record_numbers_{};
  std::size_t open_payloads_ = 0;
  Both<PayloadBudget> budgets_{};
  bool probing_ = false;  // The first difference ends the walk, and is not reported.
};

}  // namespace dynmsg::detail
