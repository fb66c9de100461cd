#ifndef WEFT_C_API_H
#define WEFT_C_API_H

// Runs .onnx and .tflite models from C99, and from any language that can call it. Link the shared library
// `weft::c`, which pkg-config knows as `weft`.
//
// Each function that can fail returns a status, and then leaves a message for `weft_last_error`. No exception
// leaves one. Strings are UTF-8. Any number of threads may use a model at once.

// NOLINTBEGIN(modernize-*, readability-identifier-naming)
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(WEFT_BUILDING_C_API)
#define WEFT_C_API __declspec(dllexport)
#else
#define WEFT_C_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum weft_status {
  WEFT_OK = 0,
  WEFT_INVALID_ARGUMENT = 1,  ///< An option, a name, a type or a shape that the model cannot take.
  WEFT_UNSUPPORTED = 2,       ///< A valid request that this backend, device or release cannot serve.
  WEFT_FILE_ERROR = 3,        ///< A file that cannot be read, or is not a model.
  WEFT_RESOURCE_ERROR = 4,    ///< Memory that could not be had, or a size past one of weft's limits.
  WEFT_OTHER_ERROR = 5        ///< Any other failure, such as a driver's.
} weft_status;

/// The type of a tensor's elements. A `WEFT_BOOL` is one byte, of 0 or 1.
typedef int32_t weft_type;
enum {
  WEFT_FLOAT32 = 1,
  WEFT_FLOAT16 = 2,
  WEFT_INT8 = 3,
  WEFT_UINT8 = 4,
  WEFT_INT16 = 5,
  WEFT_UINT16 = 6,
  WEFT_INT32 = 7,
  WEFT_INT64 = 8,
  WEFT_BOOL = 9
};

enum { WEFT_MAX_RANK = 6, WEFT_FREE_EXTENT = -1 };

/// A dense row-major tensor. It also describes a model's input or output, and then has no `data`, and
/// `WEFT_FREE_EXTENT` along each axis that can vary. So to make an input, copy its description and fill those
/// in.
typedef struct weft_tensor {
  /// An input with no name is taken by its position.
  const char* name;
  weft_type type;
  int32_t rank;
  int64_t shape[WEFT_MAX_RANK];
  /// Where the scale is not 0, `real = scale * (stored - zero_point)`. A run ignores these in its inputs.
  float scale;
  int32_t zero_point;
  const void* data;
} weft_tensor;

/// Each field's default is zero.
typedef struct weft_options {
  /// "cpu", which is the default, "opencl", "reference", or a list in order of preference: "opencl,cpu".
  const char* backend;
  /// Of the CPU, with the calling thread. The default is one.
  int32_t threads;
  /// The signature of a .tflite model to load, in place of its main graph.
  const char* signature;
  /// Whether float32 layers compute on float16 tensors.
  bool fp16;
  /// Whether float activations that meet 8-bit or 4-bit weights are quantised as they run.
  bool dynamic_quantization;
  /// Whether the inputs of a .tflite model may also change along the axes that the file fixes.
  bool resizable;
  /// Part of the name of an OpenCL device. The default is the best one.
  const char* device;
  /// The folder of OpenCL's programs and tuning. The default is the `weft` command's.
  const char* cache_dir;
} weft_options;

typedef struct weft_model weft_model;
/// The outputs of one run. They may outlive the model.
typedef struct weft_result weft_result;

/// Such as "0.2.0".
WEFT_C_API const char* weft_version(void);

/// The message of the calling thread's latest failure, which lasts until its next one.
WEFT_C_API const char* weft_last_error(void);

/// Reads and compiles a model of either format. `options` may be null. After a failure, `*model` is null.
WEFT_C_API weft_status weft_model_load(const char* path, const weft_options* options, weft_model** model);

/// The same from a file's content, which you may free afterwards.
WEFT_C_API weft_status weft_model_load_bytes(const void* bytes, size_t size, const weft_options* options,
                                             weft_model** model);

/// These describe the ports in the model's order, in arrays that last as long as the model.
WEFT_C_API weft_status weft_model_inputs(const weft_model* model, const weft_tensor** inputs, size_t* count);
WEFT_C_API weft_status weft_model_outputs(const weft_model* model, const weft_tensor** outputs,
                                          size_t* count);

/// Runs on one tensor for each input, which it reads in place. After a failure, `*result` is null.
WEFT_C_API weft_status weft_model_run(weft_model* model, const weft_tensor* inputs, size_t count,
                                      weft_result** result);

/// Gives the outputs in the model's order, in an array that lasts as long as the result.
WEFT_C_API weft_status weft_result_outputs(const weft_result* result, const weft_tensor** outputs,
                                           size_t* count);

/// Times each layer, and gives a table for `weft_text_free` to free. With no inputs it times zeros, in the
/// shapes of the latest run. It leaves the model's variables alone.
WEFT_C_API weft_status weft_model_profile(weft_model* model, const weft_tensor* inputs, size_t count,
                                          char** table);

/// Gives the model's variables their first values.
WEFT_C_API weft_status weft_model_reset_state(weft_model* model);

/// These take null too.
WEFT_C_API void weft_model_free(weft_model* model);
WEFT_C_API void weft_result_free(weft_result* result);
WEFT_C_API void weft_text_free(char* text);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, readability-identifier-naming)

#endif
