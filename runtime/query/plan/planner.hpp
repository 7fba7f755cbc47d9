#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/query/plan/names.hpp"
#include "runtime/query/plan/plan.hpp"
#include "runtime/query/syntax/parser.hpp"

namespace dynmsg::detail::cel {

/// A part of an expression, checked and planned.
struct Planned {
  NodePointer node;
  Type type{};
  std::optional<QueryValue> constant{};
  /// The part of the record that the value is; empty for the record itself. Whoever takes the node
  /// either makes the path longer or has it noted as read.
  std::optional<std::string> path{};
  std::optional<Field> field{};  ///< If the path ends in it.
  bool is_record_field = false;  ///< The node does nothing but read `field` from the record.
};

/// One overload, CEL's or the host's, with its types read.
struct Signature {
  std::vector<Type> parameters;
  Type result;
  bool is_member = false;
  Implementation call;
  decltype(Overload::prepare) prepare = nullptr;
  bool is_pure = true;
};

/// Checks types and makes nodes in one walk over the syntax tree. Faults throw `Exception`.
class Planner {
 public:
  Planner(Plan& plan, const QueryOptions& options);
  void run(const Expression& tree);

 private:
  using Operands = std::vector<Planned>;

  struct Local {
    std::string_view name;
    Type type;
    std::optional<std::string> path{};
    bool is_used = false;
  };

  // planner.cpp
  /// The caller answers for the result's path.
  [[nodiscard]] Planned plan_part(const Expression& expression, Reading reading = Reading::value);
  /// The same, with the path noted as read.
  [[nodiscard]] Planned plan_value(const Expression& expression);
  [[nodiscard]] Operands plan_values(std::span<const Expression> expressions);
  [[nodiscard]] Planned plan_condition(const Expression& expression);
  [[nodiscard]] Planned plan_conditional(const Expression& expression);
  [[nodiscard]] Planned plan_collection(const Expression& expression);
  [[nodiscard]] Planned plan_message(const Expression& expression);
  void note_read(Planned& part);
  [[nodiscard]] static Planned constant(const QueryValue& value, Type type);
  [[nodiscard]] static bool are_constant(const Operands& operands);
  [[nodiscard]] static Nodes nodes_of(Operands& operands);
  /// Evaluates the node now if `is_constant`, and if that succeeds within the limits.
  [[nodiscard]] Planned folded(NodePointer node, Type type, bool is_constant);
  /// Throws if types are checked. Otherwise evaluation will find out for itself.
  void mistyped(std::uint32_t offset, std::string message, std::string hint = {}) const;
  /// Throws if types are checked, and otherwise gives a node that fails.
  [[nodiscard]] Planned unknown(std::uint32_t offset, std::string message, std::string hint) const;

  // references.cpp
  [[nodiscard]] Planned plan_reference(const Expression& expression, Reading reading);
  [[nodiscard]] std::optional<Planned> find_local(std::string_view name, std::uint32_t offset);
  [[nodiscard]] std::optional<Planned> find_variable(std::string_view name, std::uint32_t offset);
  [[nodiscard]] std::optional<Planned> find_in_record(const Expression& name, Reading reading);
  [[nodiscard]] std::optional<Planned> find_type_or_enum_value(std::string_view name);
  [[nodiscard]] Planned unknown_name(const Expression& root, const std::string& whole_name);
  [[nodiscard]] Planned unknown_field(const MessageType& type, const Expression& select) const;
  [[nodiscard]] Planned record_field(Field field, std::uint32_t offset, Reading reading) const;
  [[nodiscard]] Planned select_from(Planned operand, const Expression& select, Reading reading);
  [[nodiscard]] Planned plan_index(const Expression& expression, Reading reading);
  /// Moves the container's path to its element under `key`, or else notes it as read.
  [[nodiscard]] std::optional<std::string> element_path(Planned& container,
                                                        const std::optional<QueryValue>& key);

  // overloads.cpp
  [[nodiscard]] Planned plan_call(const Expression& call);
  [[nodiscard]] Planned plan_comparison(const Expression& call);
  [[nodiscard]] Planned plan_membership(const Expression& call);
  [[nodiscard]] std::vector<Signature> find_signatures(std::string_view name);
  [[nodiscard]] std::vector<Signature> find_global_signatures(std::string_view name);
  [[nodiscard]] Planned unknown_function(const Expression& call);
  [[nodiscard]] Planned apply(const Expression& call, std::vector<Signature> signatures,
                              bool is_member, Operands arguments);
  [[nodiscard]] Implementation prepared(Signature& signature, const Expression& call,
                                        const Operands& arguments);
  [[nodiscard]] std::string comparison_hint(const Planned& left, const Planned& right);

  // macros.cpp
  [[nodiscard]] std::optional<Planned> plan_macro(const Expression& call);
  [[nodiscard]] Planned plan_has(const Expression& argument);
  [[nodiscard]] Planned plan_extension(const Expression& call, Reading reading);
  [[nodiscard]] Planned plan_bind(const Expression& call);
  [[nodiscard]] Planned plan_loop(const Expression& call, Loop loop, bool has_transform);
  void declare(const Expression& name, Type type);

  Plan& plan_;
  const QueryOptions& options_;
  Names names_;
  std::vector<Type> variable_types_;
  std::vector<Signature> host_signatures_;
  std::vector<Local> locals_;  // In the order of their slots.
  std::uint64_t node_count_ = 0;
  Frame folding_;  // All that is computed ahead shares one evaluation's limits.
  bool can_fold_ = true;
};

/// The names of the macros, for suggestions.
[[nodiscard]] std::vector<std::string_view> macro_names();

}  // namespace dynmsg::detail::cel
