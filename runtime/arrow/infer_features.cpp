#include <algorithm>
#include <deque>
#include <memory>
#include <optional>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <dynmsg/arrow.hpp>

#include "runtime/arrow/columns.hpp"
#include "runtime/arrow/examples.hpp"
#include "runtime/base/access.hpp"
#include "runtime/base/wording.hpp"
#include "runtime/message/values.hpp"

namespace dynmsg {
namespace detail::arrow {
namespace {

/// What the records show of one feature.
struct FeatureUse {
  struct Sighting {
    FieldKind kind;
    Place place;
  };

  std::string name;
  std::optional<FieldKind> empty_kind{};  // Of its first list without values.
  std::optional<Sighting> first{};        // Of values.
  std::optional<Sighting> conflict{};     // The first values of another kind.
  std::optional<Place> several{};         // The first list with more than one.

  /// `place` is called only for what is new.
  template <class MakePlace>
  void add_values(FieldKind kind, const MakePlace& place) {
    if (!first) first = {kind, place()};
    if (!conflict && kind != first->kind) conflict = {kind, place()};
  }
  void add(const FeatureUse& later) {
    if (!empty_kind) empty_kind = later.empty_kind;
    for (const auto* seen : {&later.first, &later.conflict}) {
      if (*seen) add_values((*seen)->kind, [&] { return (*seen)->place; });
    }
    if (!several) several = later.several;
  }
};

/// The uses of features by name.
class FeatureCensus {
 public:
  [[nodiscard]] const FeatureUse* find(std::string_view name) const { return index_.find(name); }
  FeatureUse& operator[](std::string_view name) {
    if (const FeatureUse* known = find(name)) return const_cast<FeatureUse&>(*known);
    FeatureUse& use = uses_.emplace_back(FeatureUse{std::string(name)});
    index_.add(use.name, &use);
    return use;
  }
  [[nodiscard]] const std::deque<FeatureUse>& uses() const noexcept { return uses_; }

 private:
  std::deque<FeatureUse> uses_;
  NameIndex<FeatureUse> index_;
};

class CensusJob : public ScanJob {
 public:
  CensusJob(const MessageType& type, const FeatureTable& wanted, FeatureCensus& total)
      : wanted_(wanted), total_(total), message_(type) {}

  Result<void> process(const ScanRecord& record) override {
    if (auto decoded = record.decode(message_); !decoded) return decoded;
    const Source example = Access::source(message_);
    if (auto same = check_same_type(*type_, *example.type); !same) return same;
    const auto note = [&](std::string_view name, const FieldDef* values, const Cell& list) {
      FeatureUse& use = (*batch_)[name];
      const auto place = [&] {
        return Place{
            .file = std::string(record.input_name), .record = record.number, .path = use.name};
      };
      if (values == nullptr) return;
      if (list.size == 0 && !use.empty_kind) use.empty_kind = values->kind;
      if (list.size > 0) use.add_values(values->kind, place);
      if (list.size > 1 && !use.several) use.several = place();
    };
    wanted_.shape.for_each_feature(example.data, note);
    return {};
  }

  Result<void> commit() override {
    for (const FeatureUse& use : batch_->uses()) {
      if (total_.uses().size() >= max_columns && total_.find(use.name) == nullptr) {
        if (wanted_.columns.empty()) {
          return Error(ErrorCode::limit_exceeded,
                       fmt::format("the records have more than {} features", max_columns), {},
                       "name the features to read");
        }
        if (wanted_.by_name.find(use.name) == nullptr) continue;  // It could only be a suggestion.
      }
      total_[use.name].add(use);
    }
    batch_.emplace();
    return {};
  }

 private:
  const FeatureTable& wanted_;
  FeatureCensus& total_;
  DynamicMessage message_;
  const MessageDef* type_ = Access::source(message_).type;
  std::optional<FeatureCensus> batch_{std::in_place};
};

Error no_such_feature(const FeatureCensus& census, std::string_view name) {
  std::vector<std::string_view> names;
  for (const FeatureUse& use : census.uses()) names.emplace_back(use.name);
  std::ranges::sort(names);
  std::string hint = suggest(name, names);
  if (hint.empty() && !names.empty() && names.size() <= 40) {
    hint = fmt::format("there are {}", fmt::join(names, ", "));
  }
  return {ErrorCode::not_found, "no record has a feature named " + quote_excerpt(name), {}, hint};
}

/// Completes the column, or holds it to what the records show.
void settle(FeatureColumn& column, const FeatureUse& use, const ExampleShape& shape) {
  if (!column.kind) {
    column.kind = use.first ? use.first->kind : use.empty_kind.value_or(FieldKind::bytes);
    column.is_list = column.is_list || use.several;
    if (!use.conflict) return;
    const Place& first = use.first->place;
    raise({ErrorCode::type_mismatch,
           fmt::format("the feature has {} values here, but {} values in {}{}record {}",
                       feature_kind_name(use.conflict->kind), feature_kind_name(use.first->kind),
                       first.file, first.file.empty() ? "" : ", ", *first.record),
           use.conflict->place, "name the features to read, and leave this one out"});
  }
  for (const auto* seen : {&use.first, &use.conflict}) {
    if (*seen && (*seen)->kind != shape.values_of(column).kind) {
      raise(wrong_feature_kind(column, (*seen)->kind).with_place((*seen)->place));
    }
  }
  if (use.several && !column.is_list) raise(not_a_scalar(column).with_place(*use.several));
}

std::vector<FeatureColumn> infer(Scan given, const MessageType& type,
                                 std::vector<FeatureColumn> features, std::size_t threads) {
  const FeatureTable wanted(Access::def(type), features);
  for (const FeatureColumn& column : features) {
    if (column.kind) static_cast<void>(wanted.shape.values_of(column));
  }
  FeatureCensus census;
  const ScanWork work{.make_job = [&] { return std::make_unique<CensusJob>(type, wanted, census); },
                      .threads = threads};
  const auto is_known = [&](const FeatureColumn& column) {
    const FeatureUse* use = census.find(column.name);
    return column.kind && use != nullptr && use->first;
  };
  Scan scan = std::move(given);  // Its threads must end before what they use.
  while (features.empty() || !std::ranges::all_of(features, is_known)) {
    if (!scan.advance(work).value()) break;
  }

  if (features.empty()) {
    for (const FeatureUse& use : census.uses()) features.push_back({use.name});
    std::ranges::sort(features, {}, &FeatureColumn::name);
  }
  for (FeatureColumn& column : features) {
    if (const FeatureUse* use = census.find(column.name)) {
      settle(column, *use, wanted.shape);
    } else if (scan.records() != 0 || !column.kind) {
      raise(no_such_feature(census, column.name));
    }
  }
  return features;
}

}  // namespace
}  // namespace detail::arrow

Result<std::vector<FeatureColumn>> infer_features(Scan scan, const MessageType& type,
                                                  std::vector<FeatureColumn> features,
                                                  std::size_t threads) {
  try {
    return detail::arrow::infer(std::move(scan), type, std::move(features), threads);
  } catch (const Exception& exception) {
    return exception.error();
  }
}

}  // namespace dynmsg
