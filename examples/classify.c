// Classifies a photograph from C, with a model that takes RGB as bytes or as floats in [-1, 1].
//
//     cc classify.c $(pkg-config --cflags --libs weft stb) -o classify
//     ./classify MODEL PHOTO LABELS

#include <stb_image.h>
#include <stb_image_resize.h>
#include <stdio.h>
#include <stdlib.h>
#include <weft/c_api.h>

static void require(bool condition, const char* subject, const char* fault) {
  if (condition) return;
  fprintf(stderr, "%s: %s\n", subject, fault);
  exit(1);
}

static void check(weft_status status) { require(status == WEFT_OK, "weft", weft_last_error()); }

static bool is_bytes_or_floats(const weft_tensor* tensor) {
  return tensor->type == WEFT_UINT8 || tensor->type == WEFT_FLOAT32;
}

// Returns the photograph at the input's size and in its type, for the caller to free.
static void* load_photo(const char* path, const weft_tensor* input) {
  int width, height;
  unsigned char* photo = stbi_load(path, &width, &height, NULL, 3);
  require(photo != NULL, path, stbi_failure_reason());
  const int rows = (int)input->shape[1], columns = (int)input->shape[2];
  const size_t count = (size_t)rows * columns * 3;
  unsigned char* bytes = malloc(count);
  require(bytes && stbir_resize_uint8(photo, width, height, 0, bytes, columns, rows, 0, 3), path,
          "out of memory");
  stbi_image_free(photo);
  if (input->type == WEFT_UINT8) return bytes;

  float* floats = malloc(count * sizeof(float));
  require(floats != NULL, path, "out of memory");
  for (size_t index = 0; index < count; ++index) floats[index] = bytes[index] / 127.5F - 1;
  free(bytes);
  return floats;
}

static float score_at(const weft_tensor* scores, int64_t index) {
  if (scores->type == WEFT_FLOAT32) return ((const float*)scores->data)[index];
  return scores->scale * (float)(((const uint8_t*)scores->data)[index] - scores->zero_point);
}

static void print_best(const weft_tensor* scores, const char* labels_path) {
  int64_t best = 0;
  for (int64_t index = 1; index < scores->shape[1]; ++index) {
    if (score_at(scores, index) > score_at(scores, best)) best = index;
  }
  FILE* labels = fopen(labels_path, "r");
  require(labels != NULL, labels_path, "cannot open it");
  char label[1024];
  for (int64_t line = 0; line <= best; ++line)
    require(fgets(label, sizeof label, labels) != NULL, labels_path, "it has too few lines");
  fclose(labels);
  printf("%.3f %s", score_at(scores, best), label);
}

int main(int count, char** arguments) {
  require(count == 4, "usage", "classify MODEL PHOTO LABELS");
  const weft_options options = {.threads = 2};
  weft_model* model;
  check(weft_model_load(arguments[1], &options, &model));

  const weft_tensor* ports;
  size_t port_count;
  check(weft_model_inputs(model, &ports, &port_count));
  require(port_count == 1 && is_bytes_or_floats(ports) && ports->rank == 4 && ports->shape[1] > 0 &&
              ports->shape[2] > 0 && ports->shape[3] == 3,
          arguments[1], "expected one input of uint8 or float32, shaped [1, height, width, 3]");
  weft_tensor image = ports[0];
  image.shape[0] = 1;  // the batch may be free
  void* pixels = load_photo(arguments[2], &image);
  image.data = pixels;

  weft_result* result;
  check(weft_model_run(model, &image, 1, &result));
  const weft_tensor* scores;
  check(weft_result_outputs(result, &scores, &port_count));
  require(is_bytes_or_floats(scores) && scores->rank == 2, arguments[1],
          "expected an output of uint8 or float32, shaped [1, classes]");
  print_best(scores, arguments[3]);

  weft_result_free(result);
  free(pixels);
  weft_model_free(model);
  return 0;
}
