// The module `weft`. Its types are in weft/__init__.pyi.

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>

#include "bindings/python/arrays.hpp"

namespace weft::inline v1::detail::bindings::python {

using namespace nb::literals;

/// Names and messages can quote a file's bytes, which need not be UTF-8.
nb::str decode(std::string_view bytes) {
  PyObject* const decoded = PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "replace");
  if (decoded == nullptr) nb::raise_python_error();
  return nb::steal<nb::str>(decoded);
}

template <class Work>
auto without_gil(const Work& work) {
  const nb::gil_scoped_release release;
  return work();
}

void define_error(nb::module_& module) {
  const nb::object type = nb::steal(PyErr_NewExceptionWithDoc(
      "weft.Error", "A model, an option or an input that weft refuses, or a run that failed.",
      PyExc_RuntimeError, nullptr));
  module.attr("Error") = type;
  const auto translate = [](const std::exception_ptr& thrown, void* error_type) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& error) {
      PyErr_SetObject(static_cast<PyObject*>(error_type), decode(error.what()).ptr());
    }
  };
  nb::register_exception_translator(translate, type.inc_ref().ptr());
}

nb::tuple shape_of_port(const ModelPort& port) {
  nb::list extents;
  for (const Index extent : port.shape) extents.append(extent == free_extent ? nb::none() : nb::cast(extent));
  return nb::tuple(extents);
}

nb::object dtype_of_port(const ModelPort& port) {
  return nb::module_::import_("numpy").attr("dtype")(text(port.type));
}

nb::str port_text(const ModelPort& port) {
  const Quantization& quantization = port.quantization;
  const std::string scaling = quantization.scale == 0 ? ""
                                                      : text(", scale=", quantization.scale,
                                                             ", zero_point=", quantization.zero_point);
  return nb::str("Port({!r}, {}, {}{})")
      .format(decode(port.name), text(port.type), shape_of_port(port), scaling);
}

void define_port(nb::module_& module) {
  nb::class_<ModelPort>(module, "Port", "An input or an output of a model.")
      .def_prop_ro("name", [](const ModelPort& port) { return decode(port.name); })
      .def_prop_ro("dtype", dtype_of_port)
      .def_prop_ro("shape", shape_of_port, "It has None along each axis that can vary.")
      .def_prop_ro(
          "scale", [](const ModelPort& port) { return port.quantization.scale; },
          "Unless it is 0, real = scale * (stored - zero_point).")
      .def_prop_ro("zero_point", [](const ModelPort& port) { return port.quantization.zero_point; })
      .def("__repr__", port_text);
}

nb::list list_ports(const std::vector<ModelPort>& ports) {
  nb::list list;
  for (const ModelPort& port : ports) list.append(nb::cast(port, nb::rv_policy::copy));
  return list;
}

nb::dict call(Model& model, const nb::args& by_position, const nb::kwargs& by_name) {
  const Arguments arguments(model, by_position, by_name);
  std::vector<Result> results = without_gil([&] { return model.run(arguments.get()); });
  nb::dict outputs;
  for (std::size_t position = 0; position < results.size(); ++position)
    outputs[decode(model.outputs()[position].name)] = to_array(std::move(results[position]));
  return outputs;
}

nb::str profile(Model& model, const nb::args& by_position, const nb::kwargs& by_name) {
  const Arguments arguments(model, by_position, by_name);
  return decode(without_gil([&] { return model.profile(arguments.get()); }));
}

void define_model(nb::module_& module) {
  nb::class_<Model>(module, "Model", "A compiled model, from weft.load. Several threads may call it at once.")
      .def("__call__", call,
           "Runs on one array for each input, by position or by name. Returns a dict of new arrays, in the "
           "model's order.")
      .def("profile", profile,
           "Returns a table of each layer's time on these inputs. With none, it times zeros in the shapes of "
           "the latest call.")
      .def("reset_state", &Model::reset_state, "Gives the model's variables their first values.")
      .def_prop_ro("inputs", [](const Model& model) { return list_ports(model.inputs()); })
      .def_prop_ro("outputs", [](const Model& model) { return list_ports(model.outputs()); });
}

/// The bytes come first, since a path would take them too.
using File = std::variant<nb::bytes, std::filesystem::path>;

Model::Source source_of(const File& file) {
  const auto* const content = std::get_if<nb::bytes>(&file);
  if (content == nullptr) return std::get<std::filesystem::path>(file);
  return std::span(static_cast<const std::byte*>(content->data()), content->size());
}

Model* load(const File& file, const std::string& backend, int threads, const std::string& signature,
            bool fp16, bool dynamic_quantization, bool resizable, const std::string& device,
            const std::optional<std::filesystem::path>& cache_dir) {
  const Model::Source source = source_of(file);
  const Options options{.backend = backend,
                        .threads = threads,
                        .signature = signature,
                        .fp16 = fp16,
                        .dynamic_quantization = dynamic_quantization,
                        .resizable = resizable,
                        .device = device,
                        .cache_dir = cache_dir.value_or("")};
  return without_gil([&] { return new Model(source, options); });
}

void define_module(nb::module_& module) {
  module.doc() = "Runs .onnx and .tflite models on NumPy arrays, on CPUs and OpenCL.";
  module.attr("__version__") = WEFT_VERSION;
  // A daemon thread may rightly hold a model when the interpreter ends.
  nb::set_leak_warnings(false);
  define_error(module);
  define_port(module);
  define_model(module);
  module.def(
      "load", load, nb::rv_policy::take_ownership, "model"_a, "backend"_a = "cpu", "threads"_a = 1,
      nb::kw_only(), "signature"_a = "", "fp16"_a = false, "dynamic_quantization"_a = false,
      "resizable"_a = false, "device"_a = "", "cache_dir"_a = nb::none(),
      "Reads and compiles a model of either format, from a path or from a file's bytes. The backend is "
      "'cpu', 'opencl', 'reference', or a list in order of preference such as 'opencl,cpu'.");
}

}  // namespace weft::inline v1::detail::bindings::python

NB_MODULE(weft, module) { weft::detail::bindings::python::define_module(module); }
