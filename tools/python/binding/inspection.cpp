// check, compat, explain, guess and stats, as rows that inspection.py and compat.py wrap.

#include <functional>
#include <string>
#include <vector>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <dynmsg/check.hpp>
#include <dynmsg/compat.hpp>
#include <dynmsg/explain.hpp>
#include <dynmsg/guess.hpp>
#include <dynmsg/stats.hpp>

#include "files.hpp"

namespace dynmsg::python {
namespace {

/// The records of files, or those that an iterator gives as bytes.
struct RawRecords {
  nb::object sources;
  bool are_files;
  bool is_numbered;
  std::optional<MessageType> type;
  RecordReaderOptions reader;
  DecodeOptions decode;

  using Visit = std::function<bool(const ScanRecord&)>;
  using OnFault = decltype(ScanOptions::on_fault);

  /// Goes on while `visit` says so. Neither function may use Python.
  void for_each(const Visit& visit, const OnFault& on_fault = {}) const {
    if (are_files) return scan(visit, on_fault);
    ScanRecord record;
    record.framing = is_numbered ? Framing::delimited : Framing::single;
    record.content_offset = 0;
    record.format = reader.format.value_or(Format::binpb);
    record.type = type ? &*type : nullptr;
    record.options = &decode;
    for (const nb::handle item : sources) {
      const Bytes bytes(item);
      record.bytes = bytes.view();
      ++record.number;
      if (!visit(record)) return;
    }
  }

 private:
  void scan(const Visit& visit, const OnFault& on_fault) const {
    std::vector<ScanInput> inputs;
    for (const nb::handle source : sources) inputs.push_back(scan_input(source, reader));
    ScanOptions options = Typing{.type = type}.scan_options(MixedTypes::allow);
    options.decode = decode;
    options.on_fault = on_fault;
    Scan scan = Scan::open(std::move(inputs), std::move(options)).value();
    // In slices, so that an interrupt gets its turn.
    constexpr int slice = 4096;
    do {
      const nb::gil_scoped_release unlocked;
      for (int count = 0; count < slice; ++count) {
        const ScanRecord* record = scan.next().value();
        if (record == nullptr || !visit(*record)) return;
      }
    } while (PyErr_CheckSignals() == 0);
    nb::raise_python_error();
  }
};

const MessageType& type_for(const ScanRecord& record) {
  if (record.type != nullptr) return *record.type;
  throw Exception({ErrorCode::invalid_argument,
                   "only a message or an MCAP log brings its type",
                   {.file = std::string(record.input_name)},
                   "give a MessageType"});
}

nb::list check_records(const RawRecords& records, std::size_t most) {
  std::vector<Finding> findings;
  std::optional<RecordChecker> checker;
  std::optional<DynamicMessage> message;
  records.for_each(
      [&](const ScanRecord& record) {
        const MessageType& type = type_for(record);
        if (!checker) checker.emplace(type);
        if (!message || message->type() != type) message.emplace(type);
        for (const auto& [kind, error] :
             checker->check(*message, record.bytes, record.format, records.decode)) {
          findings.push_back({kind, record.place(error)});
        }
        return findings.size() < most;
      },
      [&](const Error& fault, std::size_t) {
        if (fault.code() == ErrorCode::io) throw Exception(fault);
        if (findings.size() < most) findings.push_back({FindingKind::damage, fault});
      });
  nb::list rows;
  for (const auto& [kind, error] : std::span(findings).first(std::min(most, findings.size()))) {
    rows.append(nb::make_tuple(to_string(kind), to_exception(error)));
  }
  return rows;
}

nb::object held_field(const std::optional<Field>& field) {
  return field ? nb::cast(HeldField{field->containing_type(), *field}) : nb::none();
}

nb::tuple count_bytes(const RawRecords& records, const MessageType& type, std::size_t map_keys) {
  const Limits& limits = records.decode.limits;
  Stats stats(type, {map_keys, limits});
  DynamicMessage message(type);
  records.for_each([&](const ScanRecord& record) {
    std::string encoded;
    if (record.format != Format::binpb) {
      record.decode(message).value();
      encoded = message.serialize({.allow_partial = true, .limits = limits}).value();
    }
    const Result<void> added = stats.add(record.format == Format::binpb ? record.bytes : encoded);
    if (!added) throw Exception(record.place(added.error()));
    return true;
  });
  nb::list rows;
  for (const StatsRow& row : stats.rows()) {
    rows.append(nb::make_tuple(escaped_text(row.path), row.depth, static_cast<int>(row.part),
                               held_field(row.field), row.number, row.bytes, row.own_bytes,
                               row.count, row.set_in, row.messages, row.counted_under));
  }
  return nb::make_tuple(stats.records(), stats.bytes(), rows);
}

/// The first records that have one format, until there are so many or they have so many bytes.
nb::tuple first_records(const RawRecords& records, std::size_t most, std::size_t most_bytes) {
  std::vector<std::string> taken;
  Format format = Format::binpb;
  std::size_t size = 0;
  records.for_each([&](const ScanRecord& record) {
    if (!taken.empty() && record.format != format) return false;
    format = record.format;
    size += taken.emplace_back(record.bytes).size();
    return taken.size() < most && size < most_bytes;
  });
  nb::list list;
  for (const std::string& bytes : taken) list.append(to_bytes(bytes));
  return nb::make_tuple(list, to_string(format));
}

nb::tuple rank_types(const Schema& schema, nb::handle records, const std::string& format,
                     const Limits& limits) {
  std::vector<std::string> messages;
  for (const nb::handle record : records) messages.emplace_back(Bytes(record).view());
  const GuessOptions options{file_format_named(format, {}, {}).format.value(), limits};
  const TypeGuess guess = [&] {
    const nb::gil_scoped_release unlocked;
    return guess_type(schema, messages, options).value();
  }();
  nb::list rows;
  for (const TypeFit& fit : guess.ranking) {
    rows.append(nb::make_tuple(fit.type, static_cast<int>(fit.fit), fit.score, fit.matching,
                               fit.unknown, fit.conflicting, to_exception(fit.objection)));
  }
  return nb::make_tuple(rows, guess.best_count, to_exception(guess.damage));
}

nb::list annotate(const nb::bytes& data, const MessageType* type, std::size_t max_value_length,
                  const Limits& limits) {
  nb::list rows;
  bool shows_fault = false;
  const auto visit = [&](const Annotation& it) {
    shows_fault = shows_fault || it.fault;
    rows.append(nb::make_tuple(it.offset, it.size, it.value_offset, it.depth, it.number,
                               static_cast<int>(it.wire_type), static_cast<int>(it.content),
                               held_field(it.field), it.path, it.type, it.value, it.guessed,
                               it.note, to_exception(it.fault)));
    return true;
  };
  const Bytes bytes(data);
  const ExplainOptions options{max_value_length, limits};
  const Result<void> walked = type != nullptr ? explain(bytes.view(), *type, visit, options)
                                              : explain(bytes.view(), visit, options);
  if (!shows_fault) walked.value();
  return rows;
}

std::string sketch_bytes(const nb::bytes& data, const Limits& limits) {
  std::string text;
  const Result<void> walked = sketch(Bytes(data).view(), text, limits);
  if (text.empty()) walked.value();  // Any other fault is a comment in the text.
  return text;
}

/// For two schemas or two types.
template <class Version>
nb::list harmful_changes(const Version& before, const Version& after) {
  nb::list rows;
  for (const Incompatibility& it : incompatibilities(before, after)) {
    rows.append(nb::make_tuple(nb::make_tuple(it.harm.wire, it.harm.json, it.harm.values), it.path,
                               escaped_text(it.message), it.to_string()));
  }
  return rows;
}

template <class Version>
nb::list risky_changes(const Version& before, const Version& after) {
  nb::list rows;
  for (const auto& [path, message] : compat_warnings(before, after)) {
    rows.append(nb::make_tuple(path, escaped_text(message)));
  }
  return rows;
}

nb::list changes_in_records(const RawRecords& records, const MessageType& after, std::size_t most) {
  std::vector<Error> changes;  // For their places.
  records.for_each([&](const ScanRecord& record) {
    const auto found =
        record_changes(type_for(record), after, record.bytes, record.format, records.decode);
    if (!found) throw Exception(record.place(found.error()));
    for (const auto& [path, message] : *found) {
      if (changes.size() == most) break;
      changes.push_back(record.place({ErrorCode::type_mismatch, message, {.path = path}}));
    }
    return changes.size() < most;
  });
  nb::list rows;
  for (const Error& change : changes) rows.append(to_exception(change));
  return rows;
}

}  // namespace

void bind_inspection(nb::module_& module) {
  using namespace nb::literals;
  const nb::class_<RawRecords> raw_records(module, "RawRecords");
  module.def(
      "raw_records",
      [](nb::object sources, bool are_files, bool is_numbered,
         const std::optional<MessageType>& type, const Name& format, const Name& framing,
         const Name& compression, bool partial, bool ignore_keys, const Limits& limits) {
        auto reader = file_options<RecordReaderOptions>(format, framing, compression);
        reader.max_record_size = limits.max_size;
        return RawRecords{std::move(sources), are_files,
                          is_numbered,        type,
                          std::move(reader),  {partial, ignore_keys, limits}};
      },
      "sources"_a, "are_files"_a, "is_numbered"_a, "type"_a.none(), nb::kw_only(),
      "format"_a = nb::none(), "framing"_a = nb::none(), "compression"_a = nb::none(),
      "allow_partial"_a = false, "ignore_unknown_keys"_a = false, "limits"_a = Limits{});
  module.def("check_records", check_records);
  module.def("count_bytes", count_bytes);
  module.def("first_records", first_records);
  module.def("rank_types", rank_types);
  module.def("annotate", annotate, nb::arg(), nb::arg().none(), nb::arg(), nb::arg());
  module.def("sketch", sketch_bytes);
  module.def("harmful_changes", harmful_changes<Schema>);
  module.def("harmful_changes", harmful_changes<MessageType>);
  module.def("risky_changes", risky_changes<Schema>);
  module.def("risky_changes", risky_changes<MessageType>);
  module.def("changes_in_records", changes_in_records);
}

}  // namespace dynmsg::python
