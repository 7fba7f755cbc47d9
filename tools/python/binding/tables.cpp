// Tables of features, and tables to and from records. arrow.py and examples.py wrap these.

#include <algorithm>
#include <string>
#include <tuple>
#include <vector>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <dynmsg/arrow.hpp>

#include "capsules.hpp"
#include "files.hpp"

namespace dynmsg::python {
namespace {

/// A name, the name of a `FieldKind` or none, and whether it is a list.
using FeatureTuple = std::tuple<std::string, Name, bool>;

/// Python's view of a `tf.Example` data set.
class Examples {
 public:
  Examples(nb::list sources, nb::handle type, const Name& format, const Name& framing,
           const Name& compression, bool allow_partial, bool ignore_unknown_keys,
           const Limits& limits)
      : sources_(std::move(sources)),
        type_(type_from(type)),
        reader_(file_options<RecordReaderOptions>(format, framing, compression)),
        decode_{allow_partial, ignore_unknown_keys, limits} {
    // Shards have names such as `train-00001-of-00008`.
    const auto says_nothing = [](nb::handle source) {
      const bool is_path = nb::isinstance<nb::str>(source);
      const FileFormat named =
          file_format_of(path_bytes(is_path ? nb::borrow(source) : source.attr("format_name")));
      return !named.format && !named.framing;
    };
    if (!format && !framing && std::all_of(sources_.begin(), sources_.end(), says_nothing)) {
      reader_.framing = Framing::tfrecord;
    }
  }

  void infer(const std::vector<FeatureTuple>& wanted, std::size_t threads) {
    std::vector<FeatureColumn> columns;
    for (const auto& [name, kind_name, is_list] : wanted) {
      FeatureColumn& column = columns.emplace_back(FeatureColumn{.name = name, .is_list = is_list});
      using enum FieldKind;
      for (const FieldKind kind : {float32, int64, bytes, string}) {
        if (kind_name == to_string(kind)) column.kind = kind;
      }
    }
    Scan all = scan(std::nullopt);
    const nb::gil_scoped_release unlocked;
    features_ = infer_features(std::move(all), type_, std::move(columns), threads).value();
  }

  [[nodiscard]] nb::capsule open(const Name& where, const ArrowOptions& options,
                                 std::size_t threads) const {
    return capsules::wrap(scan_examples(scan(where), type_, features_, options, threads).value());
  }

 private:
  [[nodiscard]] Scan scan(const Name& where) const {
    Typing typing;
    typing.type = type_;
    return open_scan(sources_, typing, MixedTypes::as_first, where, reader_, decode_);
  }

  nb::list sources_;
  MessageType type_;
  RecordReaderOptions reader_;
  DecodeOptions decode_;
  std::vector<FeatureColumn> features_;
};

/// Lets Ctrl-C end work that runs without the GIL.
void check_signals() {
  const nb::gil_scoped_acquire locked;
  if (PyErr_CheckSignals() != 0) nb::raise_python_error();
}

void write_table(nb::handle path, nb::handle table, nb::handle given_type, const Name& format,
                 const Name& framing, const Name& compression, bool allow_partial,
                 const Limits& limits) {
  const MessageType type = type_from(given_type);
  Output output(path, file_options<RecordWriterOptions>(format, framing, compression));
  const capsules::Import rows(table);
  const EncodeOptions options{.allow_partial = allow_partial, .limits = limits};
  const nb::gil_scoped_release unlocked;
  std::uint64_t count = 0;
  std::exception_ptr raised;  // Kept whole, where `from_arrow` would keep only its error.
  const auto write = [&](MessageView message) -> Result<void> {
    if (++count % 16'384 == 0) check_signals();
    try {
      return output.writer().write(message, options);
    } catch (const FileObjectError& exception) {
      raised = std::current_exception();
      return exception.error();
    }
  };
  const Result<void> done =
      from_arrow(rows.stream(), type, write, {.allow_partial = true, .limits = limits});
  if (raised) std::rethrow_exception(raised);
  done.value();
  if (count == 0 && output.writer().framing() == Framing::single) {
    throw Exception({ErrorCode::unsupported,
                     "there is no row, but the file must hold one record",
                     {.file = output.name()},
                     "choose a framing for any number, such as delimited"});
  }
  output.writer().finish().value();
}

capsules::SharedBytes encode_table(nb::handle table, nb::handle given_type, bool allow_partial,
                                   const Limits& limits) {
  const MessageType type = type_from(given_type);
  const capsules::Import rows(table);
  const nb::gil_scoped_release unlocked;
  return capsules::SharedBytes(encode_arrow(rows.stream(), type, {allow_partial, limits}).value());
}

nb::capsule decode_column(nb::handle column, nb::handle given_type, const ArrowOptions& options,
                          bool allow_partial, const Limits& limits) {
  const MessageType type = type_from(given_type);
  const capsules::Import bytes(column);
  const ParseOptions parse{.allow_partial = allow_partial, .limits = limits};
  return capsules::wrap(decode_arrow(bytes.stream(), type, options, parse).value());
}

void make_arrow_options(ArrowOptions* self,
                        const std::vector<std::pair<std::string, std::string>>& columns,
                        bool skip_other_fields, const std::string& fingerprint_column,
                        const std::string& file_column, const std::string& record_column,
                        int time_unit, std::size_t max_recursion, bool widen_unsigned,
                        std::size_t batch_rows, std::size_t batch_bytes, bool ignore_unknown_fields,
                        bool unpack_any) {
  new (self) ArrowOptions{.fingerprint_column = fingerprint_column,
                          .file_column = file_column,
                          .record_column = record_column,
                          .compare = {ignore_unknown_fields, unpack_any},
                          .time_unit = static_cast<TimeUnit>(time_unit),
                          .max_recursion = max_recursion,
                          .widen_unsigned = widen_unsigned,
                          .batch_rows = batch_rows,
                          .batch_bytes = batch_bytes,
                          .skip_other_fields = skip_other_fields};
  for (const auto& [name, path] : columns) self->columns.push_back({path, name});
}

}  // namespace

void bind_tables(nb::module_& module) {
  using namespace nb::literals;
  const auto type = "type"_a.none();
  const auto format = "format"_a = nb::none();
  const auto framing = "framing"_a = nb::none();
  const auto compression = "compression"_a = nb::none();
  const auto allow_partial = "allow_partial"_a = false;
  const auto limits = "limits"_a = Limits{};

  const ArrowOptions usual;
  nb::class_<ArrowOptions>(module, "ArrowOptions")
      .def("__init__", make_arrow_options, nb::kw_only(), "columns"_a = nb::tuple(),
           "skip_other_fields"_a = false, "fingerprint_column"_a = "", "file_column"_a = "",
           "record_column"_a = "", "time_unit"_a = static_cast<int>(usual.time_unit),
           "max_recursion"_a = 0, "widen_unsigned"_a = false, "batch_rows"_a = usual.batch_rows,
           "batch_bytes"_a = usual.batch_bytes, "ignore_unknown_fields"_a = false,
           "unpack_any"_a = false);

  nb::class_<Examples>(module, "Examples")
      .def(nb::init<nb::list, nb::handle, const Name&, const Name&, const Name&, bool, bool,
                    const Limits&>(),
           "sources"_a, type, nb::kw_only(), format, framing, compression, allow_partial,
           "ignore_unknown_keys"_a = false, limits)
      .def("infer", &Examples::infer)
      .def("open", &Examples::open, "where"_a.none(), "options"_a, "threads"_a);

  using capsules::SharedBytes;
  nb::class_<SharedBytes>(module, "SharedBytes")
      .def("size", &SharedBytes::size)
      .def("schema", &SharedBytes::schema)
      .def("array", &SharedBytes::array)
      .def("stream", &SharedBytes::stream);

  module.def("write_table", write_table, "path"_a.none(), "table"_a, type, nb::kw_only(), format,
             framing, compression, allow_partial, limits);
  module.def("encode_table", encode_table, "table"_a, type, nb::kw_only(), allow_partial, limits);
  module.def("decode_column", decode_column, "column"_a, type, "options"_a, nb::kw_only(),
             allow_partial, limits);
}

}  // namespace dynmsg::python
