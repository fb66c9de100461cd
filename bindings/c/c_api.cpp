#include "weft/c_api.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <exception>
#include <memory>
#include <new>
#include <span>
#include <string>
#include <vector>

#include "bindings/common/model.hpp"
#include "weft/detail/core/paths.hpp"

namespace weft::inline v1::detail::bindings::c {

static_assert(WEFT_MAX_RANK == Shape::max_rank && WEFT_FREE_EXTENT == free_extent);
static_assert(WEFT_FLOAT32 == static_cast<int>(DataType::float32) &&
              WEFT_BOOL == static_cast<int>(DataType::boolean));

/// Of a fixed size, so that a failure to allocate can be reported too.
thread_local std::array<char, 4096> last_error{};

weft_status report(weft_status status, const char* message) {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return status;
}

/// Runs the body of a function of the interface, and turns whatever it throws into a status.
weft_status guard(FunctionRef<void()> body) noexcept {
  try {
    body();
    return WEFT_OK;
  } catch (const InvalidArgument& error) {
    return report(WEFT_INVALID_ARGUMENT, error.what());
  } catch (const Unsupported& error) {
    return report(WEFT_UNSUPPORTED, error.what());
  } catch (const FileError& error) {
    return report(WEFT_FILE_ERROR, error.what());
  } catch (const ResourceError& error) {
    return report(WEFT_RESOURCE_ERROR, error.what());
  } catch (const std::bad_alloc&) {
    return report(WEFT_RESOURCE_ERROR, "out of memory");
  } catch (const std::exception& error) {
    return report(WEFT_OTHER_ERROR, error.what());
  } catch (...) {
    return report(WEFT_OTHER_ERROR, "an unknown exception");
  }
}

template <class T>
T* given(T* pointer, const char* name) {
  require(pointer != nullptr, "the argument `", name, "` is null");
  return pointer;
}

/// Clears the place for a new object first, so that the caller may free it after a failure too.
template <class T>
T*& cleared(T** place, const char* name) {
  return *given(place, name) = nullptr;
}

template <class T>
std::span<const T> list_of(const T* items, std::size_t count, const char* name) {
  return {count > 0 ? given(items, name) : items, count};
}

Options from_c(const weft_options* options) {
  if (options == nullptr) return {};
  const auto text_or = [](const char* text, const char* otherwise) {
    return text != nullptr ? text : otherwise;
  };
  return {.backend = text_or(options->backend, "cpu"),
          .threads = options->threads != 0 ? options->threads : 1,
          .signature = text_or(options->signature, ""),
          .fp16 = options->fp16,
          .dynamic_quantization = options->dynamic_quantization,
          .resizable = options->resizable,
          .device = text_or(options->device, ""),
          .cache_dir = utf8_path(text_or(options->cache_dir, ""))};
}

AnyConstView from_c(const weft_tensor& tensor, const std::string& name) {
  require(tensor.type >= WEFT_FLOAT32 && tensor.type <= WEFT_BOOL, "the input \"", name, "\" has the type ",
          tensor.type, ", expected a weft_type");
  require(tensor.rank >= 0 && tensor.rank <= WEFT_MAX_RANK, "the input \"", name, "\" has the rank ",
          tensor.rank, ", expected 0 to ", Shape::max_rank);
  const std::span extents(tensor.shape, static_cast<std::size_t>(tensor.rank));
  require(std::none_of(extents.begin(), extents.end(), [](Index extent) { return extent < 0; }),
          "the input \"", name, "\" has the shape ", extents, ", expected a size along each free axis");
  return {tensor.data, {static_cast<DataType>(tensor.type), Shape(extents)}};
}

std::vector<Argument> from_c(const Model& model, const weft_tensor* inputs, std::size_t count) {
  std::vector<Argument> arguments;
  for (const weft_tensor& input : list_of(inputs, count, "inputs")) {
    const PortKey key = input.name != nullptr ? PortKey(input.name) : PortKey(arguments.size());
    const std::size_t position = model.find_input(key);
    arguments.push_back({position, from_c(input, model.inputs()[position].name)});
  }
  return arguments;
}

weft_tensor to_c(const ModelPort& port, std::span<const std::int64_t> shape, const void* data) {
  weft_tensor tensor{.name = port.name.c_str(),
                     .type = static_cast<weft_type>(port.type),
                     .rank = static_cast<std::int32_t>(shape.size()),
                     .shape = {},
                     .scale = port.quantization.scale,
                     .zero_point = port.quantization.zero_point,
                     .data = data};
  std::copy(shape.begin(), shape.end(), tensor.shape);
  return tensor;
}

std::vector<weft_tensor> to_c(const std::vector<ModelPort>& ports) {
  std::vector<weft_tensor> tensors;
  for (const ModelPort& port : ports) tensors.push_back(to_c(port, port.shape, nullptr));
  return tensors;
}

void hand_out(const std::vector<weft_tensor>& tensors, const weft_tensor** first, std::size_t* count) {
  *given(count, "count") = tensors.size();
  *first = tensors.data();
}

}  // namespace weft::inline v1::detail::bindings::c

namespace bindings = weft::detail::bindings;
namespace c = bindings::c;

// NOLINTBEGIN(readability-identifier-naming)
struct weft_model {
  weft_model(const bindings::Model::Source& source, const weft_options* options)
      : model(source, c::from_c(options)) {}

  bindings::Model model;
  std::vector<weft_tensor> inputs = c::to_c(model.inputs());
  std::shared_ptr<const std::vector<bindings::ModelPort>> output_ports =
      std::make_shared<const std::vector<bindings::ModelPort>>(model.outputs());
  std::vector<weft_tensor> outputs = c::to_c(*output_ports);
};

struct weft_result {
  weft_result(const weft_model& owner, std::vector<bindings::Result> results)
      : ports(owner.output_ports), memory(std::move(results)) {
    for (const auto& [info, data] : memory)
      outputs.push_back(
          c::to_c((*ports)[outputs.size()], {info.shape.begin(), info.shape.end()}, data.get()));
  }

  /// These hold the outputs' names, which must outlive the model.
  std::shared_ptr<const std::vector<bindings::ModelPort>> ports;
  std::vector<bindings::Result> memory;
  std::vector<weft_tensor> outputs;
};
// NOLINTEND(readability-identifier-naming)

const char* weft_version() { return WEFT_VERSION; }

const char* weft_last_error() { return c::last_error.data(); }

weft_status weft_model_load(const char* path, const weft_options* options, weft_model** model) {
  return c::guard([&] {
    weft_model*& loaded = c::cleared(model, "model");
    loaded = new weft_model(weft::detail::utf8_path(c::given(path, "path")), options);
  });
}

weft_status weft_model_load_bytes(const void* bytes, size_t size, const weft_options* options,
                                  weft_model** model) {
  return c::guard([&] {
    weft_model*& loaded = c::cleared(model, "model");
    loaded = new weft_model(c::list_of(static_cast<const std::byte*>(bytes), size, "bytes"), options);
  });
}

weft_status weft_model_inputs(const weft_model* model, const weft_tensor** inputs, size_t* count) {
  return c::guard([&] { c::hand_out(c::given(model, "model")->inputs, c::given(inputs, "inputs"), count); });
}

weft_status weft_model_outputs(const weft_model* model, const weft_tensor** outputs, size_t* count) {
  return c::guard(
      [&] { c::hand_out(c::given(model, "model")->outputs, c::given(outputs, "outputs"), count); });
}

weft_status weft_model_run(weft_model* model, const weft_tensor* inputs, size_t count, weft_result** result) {
  return c::guard([&] {
    weft_result*& made = c::cleared(result, "result");
    bindings::Model& core = c::given(model, "model")->model;
    made = new weft_result(*model, core.run(c::from_c(core, inputs, count)));
  });
}

weft_status weft_result_outputs(const weft_result* result, const weft_tensor** outputs, size_t* count) {
  return c::guard(
      [&] { c::hand_out(c::given(result, "result")->outputs, c::given(outputs, "outputs"), count); });
}

weft_status weft_model_profile(weft_model* model, const weft_tensor* inputs, size_t count, char** table) {
  return c::guard([&] {
    char*& copy = c::cleared(table, "table");
    bindings::Model& core = c::given(model, "model")->model;
    const std::string layers = core.profile(c::from_c(core, inputs, count));
    copy = new char[layers.size() + 1]{};
    layers.copy(copy, layers.size());
  });
}

weft_status weft_model_reset_state(weft_model* model) {
  return c::guard([&] { c::given(model, "model")->model.reset_state(); });
}

void weft_model_free(weft_model* model) { delete model; }

void weft_result_free(weft_result* result) { delete result; }

void weft_text_free(char* text) { delete[] text; }
