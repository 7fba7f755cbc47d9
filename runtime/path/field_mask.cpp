// Field masks as sets of paths.

#include <dynmsg/field_mask.hpp>

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "runtime/base/access.hpp"
#include "runtime/message/paths.hpp"
#include "runtime/path/path_syntax.hpp"
#include "runtime/path/path_walk.hpp"

namespace dynmsg {
namespace {

using detail::Access;
using MaskSteps = std::vector<Field>;

/// The order of the paths' texts, in which a path comes right before those that it covers.
bool is_spelt_before(const MaskSteps& left, const MaskSteps& right) {
  const auto key = [](Field field) {
    return std::pair(!field.is_extension(),
                     field.is_extension() ? field.full_name() : field.name());
  };
  return std::lexicographical_compare(left.begin(), left.end(), right.begin(), right.end(),
                                      [&](Field one, Field two) { return key(one) < key(two); });
}

bool starts_with_steps(const MaskSteps& path, const MaskSteps& start) {
  return start.size() <= path.size() && std::equal(start.begin(), start.end(), path.begin());
}

const detail::FieldDef* find_by_any_name(const detail::MessageDef& type, std::string_view name) {
  if (const detail::FieldDef* field = type.find(name)) return field;
  for (const detail::FieldDef& field : type.fields) {
    if (!field.is_extension && field.json_name == name) return &field;
  }
  return nullptr;
}

Result<MaskSteps> read_mask_path(const MessageType& root, std::string_view text) {
  detail::PathScanner scanner(text);
  const auto refuse = [&](std::string cause, std::string_view part) {
    return scanner.locate({ErrorCode::invalid_argument, std::move(cause)}, part);
  };
  if (scanner.at_end()) return refuse("a path of a field mask is empty", text);
  MaskSteps steps;
  for (const detail::MessageDef* type = &Access::def(root); !scanner.at_end();) {
    const Result<detail::ParsedStep> step = scanner.next();
    if (!step) return step.error();
    if (step->anywhere || step->subscript) {
      return refuse("a field mask has only names between dots", step->name);
    }
    if (type == nullptr) {
      return refuse(fmt::format("{} is not a single message, so a mask can only name it whole",
                                steps.back().name()),
                    step->name);
    }
    const detail::FieldDef* field = find_by_any_name(*type, step->name);
    if (field == nullptr) return scanner.locate(no_such_field(*type, step->name), step->name);
    steps.push_back(Access::make<Field>(field));
    type = field->cardinality == detail::Cardinality::single ? field->message : nullptr;
  }
  return steps;
}

void expect_mask_message(MessageArg mask) {
  const detail::MessageDef& type = *Access::source(mask).type;
  if (type.well_known == detail::WellKnown::field_mask) return;
  detail::raise({ErrorCode::type_mismatch,
                 fmt::format("expected a google.protobuf.FieldMask, not a {}", type.full_name)});
}

}  // namespace

FieldMask::FieldMask(const MessageType& type, std::vector<Steps> paths) : type_(type) {
  std::sort(paths.begin(), paths.end(), is_spelt_before);
  for (Steps& path : paths) {
    if (!paths_.empty() && starts_with_steps(path, paths_.back())) continue;
    // A field of another mask's schema would not be kept alive.
    const detail::MessageDef* holder = &Access::def(type);
    for (Field& step : path) {
      step = holder->handles[Access::def(step).index];
      holder = Access::def(step).message;
    }
    paths_.push_back(std::move(path));
  }
}

Result<FieldMask> FieldMask::compile(const MessageType& type,
                                     const std::vector<std::string>& paths) {
  std::vector<Steps> all;
  bool names_all = false;
  for (const std::string& text : paths) {
    names_all = names_all || text == "*";
    if (text == "*") continue;
    Result<Steps> path = read_mask_path(type, text);
    if (!path) return path.error();
    all.push_back(std::move(*path));
  }
  if (names_all) {
    for (const Field field : type.fields()) all.push_back({field});
  }
  return FieldMask(type, std::move(all));
}

Result<FieldMask> FieldMask::from_string(const MessageType& type, std::string_view paths) {
  std::vector<std::string> parts;
  while (!paths.empty()) {
    const std::string_view part = paths.substr(0, paths.find(','));
    if (!part.empty()) parts.emplace_back(part);
    paths.remove_prefix(std::min(part.size() + 1, paths.size()));
  }
  return compile(type, parts);
}

Result<FieldMask> FieldMask::from_message(const MessageType& type, MessageArg mask) {
  expect_mask_message(mask);
  return compile(type, mask.list("paths").to_vector<std::string>());
}

std::vector<std::string> FieldMask::paths() const {
  std::vector<std::string> texts;
  for (const Steps& path : paths_) {
    std::string& text = texts.emplace_back();
    for (const Field step : path) add_field_step(text, Access::def(step));
  }
  return texts;
}

std::string FieldMask::to_string() const { return fmt::format("{}", fmt::join(paths(), ",")); }

void FieldMask::to_message(MessageRef mask) const {
  expect_mask_message(mask);
  const ListRef list = mask.mutable_list("paths");
  list.clear();
  for (const std::string& path : paths()) list.add(path);
}

bool FieldMask::covers(std::string_view path) const {
  return covers_steps(read_mask_path(type_, path).value());
}

bool FieldMask::covers_steps(const Steps& path) const {
  const auto after = std::upper_bound(paths_.begin(), paths_.end(), path, is_spelt_before);
  return after != paths_.begin() && starts_with_steps(path, *(after - 1));
}

FieldMask FieldMask::operator|(const FieldMask& other) const {
  require_type(type_, Access::def(other.type_), "mask");
  std::vector<Steps> all = paths_;
  all.insert(all.end(), other.paths_.begin(), other.paths_.end());
  return {type_, std::move(all)};
}

FieldMask FieldMask::operator&(const FieldMask& other) const {
  require_type(type_, Access::def(other.type_), "mask");
  std::vector<Steps> common;
  for (const Steps& path : paths_) {
    if (other.covers_steps(path)) common.push_back(path);
  }
  for (const Steps& path : other.paths_) {
    if (covers_steps(path)) common.push_back(path);
  }
  return {type_, std::move(common)};
}

FieldMask FieldMask::operator-(const FieldMask& other) const {
  require_type(type_, Access::def(other.type_), "mask");
  std::vector<Steps> rest;
  for (std::vector<Steps> pending = paths_; !pending.empty();) {
    Steps path = std::move(pending.back());
    pending.pop_back();
    if (other.covers_steps(path)) continue;
    const auto next =
        std::upper_bound(other.paths_.begin(), other.paths_.end(), path, is_spelt_before);
    if (next == other.paths_.end() || !starts_with_steps(*next, path)) {
      rest.push_back(std::move(path));
      continue;
    }
    // The other mask takes a part of this submessage.
    for (const Field field : Access::def(path.back()).message->handles) {
      pending.emplace_back(path).push_back(field);
    }
  }
  return {type_, std::move(rest)};
}

Projection FieldMask::projection() const {
  return Projection::compile(type_, empty() ? std::vector<std::string>{"."} : paths()).value();
}

}  // namespace dynmsg
