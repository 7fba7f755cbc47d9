// The module, and its errors.

#include <vector>

#include <nanobind/stl/optional.h>

#include "files.hpp"

namespace dynmsg::python {
namespace {

void translate(const std::exception_ptr& thrown, void*) {
  try {
    std::rethrow_exception(thrown);
  } catch (const FileObjectError& error) {
    PyErr_SetObject(error.raised().type().ptr(), error.raised().ptr());
  } catch (const Exception& exception) {
    const nb::object made = to_exception(exception.error());
    PyErr_SetObject(made.type().ptr(), made.ptr());
  }
}

void bind_limits(nb::module_& module) {
  using namespace nb::literals;
  const Limits usual;
  nb::class_<Limits>(module, "Limits")
      .def(nb::init<std::size_t, std::size_t, std::size_t>(), "max_depth"_a = usual.max_depth,
           "max_size"_a = usual.max_size, "max_memory"_a = usual.max_memory)
      .def_ro("max_depth", &Limits::max_depth)
      .def_ro("max_size", &Limits::max_size)
      .def_ro("max_memory", &Limits::max_memory);
}

/// nanobind's types, and its way of taking the GIL, serve only the main interpreter. This refuses
/// any other before there is a module, whose end would take those types with it.
PyObject* create_module(PyObject* spec, PyModuleDef*) {
  if (PyInterpreterState_Get() != PyInterpreterState_Main()) {
    PyErr_SetString(PyExc_ImportError,
                    "dynmsg does not support subinterpreters; import it in the main interpreter");
    return nullptr;
  }
  const nb::object name = nb::steal(PyObject_GetAttrString(spec, "name"));
  return name.is_valid() ? PyModule_NewObject(name.ptr()) : nullptr;
}

}  // namespace

nb::object to_exception(const std::optional<Error>& error) {
  if (!error) return nb::none();
  const Place& place = error->place();
  // As bytes, since they may quote input that is not UTF-8.
  return imported("dynmsg.errors", "from_library")(
      escaped_text(error->to_string()), static_cast<int>(error->code()), to_bytes(error->message()),
      to_bytes(error->hint()), to_bytes(place.file), to_bytes(place.path),
      nb::make_tuple(place.record, place.offset, place.line, place.column));
}

}  // namespace dynmsg::python

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro declares the parameter.
NB_MODULE(unguarded, module) {
  using namespace dynmsg::python;
  // Objects in module-level caches are alive at exit, and are no leak.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  bind_limits(module);
  bind_elements(module);
  bind_schemas(module);
  bind_messages(module);
  bind_containers(module);
  bind_formats(module);
  bind_paths(module);
  bind_carried(module);
  bind_queries(module);
  bind_rules(module);
  bind_streams(module);
  bind_tables(module);
  bind_inspection(module);
}

// nanobind's definition of the module, with `create_module` as its first step.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): Python's choice.
PyMODINIT_FUNC PyInit__core() {
  auto* definition = reinterpret_cast<PyModuleDef*>(PyInit_unguarded());
  static std::vector<PyModuleDef_Slot> slots = [&] {
    std::vector<PyModuleDef_Slot> all{
        {Py_mod_create, reinterpret_cast<void*>(dynmsg::python::create_module)}};
    for (const auto* slot = definition->m_slots; all.back().slot != 0; ++slot) all.push_back(*slot);
    return all;
  }();
  definition->m_slots = slots.data();
  return reinterpret_cast<PyObject*>(definition);
}
