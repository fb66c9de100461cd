#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "cli/options.hpp"
#include "cli/run/boxes.hpp"
#include "cli/run/mask.hpp"
#include "cli/run/outputs.hpp"
#include "weft/model.hpp"

namespace weft::cli {

/// Says, and draws, what a model's outputs mean. Their shapes tell that: they are a detector's boxes, a mask,
/// the scores of classes, or just tensors. It reads its files and raises its errors before the model runs.
class Results {
 public:
  Results(const Graph& graph, const Options& options) : options_(options) {
    const std::vector<Port> inputs = graph.ports(LayerKind::input);
    const std::vector<Port> outputs = graph.ports(LayerKind::output);
    is_noise_ = options.inputs.empty() && !inputs.empty();
    if (!inputs.empty()) input_ = PictureShape::of_input(inputs[0].info.shape);
    if (options.labels.empty()) take_embedded_labels();
    detector_ = DetectorOutputs::find(outputs);
    const Shape main = outputs.empty() ? Shape{0} : outputs[main_].info.shape;
    const std::optional<PictureShape> mask = mask_of(main);
    if (!options.labels.empty()) {
      const bool finds_classes = detector_ || (mask && mask->channels() == 1);
      labels_ = finds_classes ? read_labels(options.labels)
                              : load_labels(options.labels, mask ? mask->channels() : main.size());
    }
    if (options.draw.empty()) return;
    detail::require(detector_ || mask,
                    "--draw needs a mask with the proportions of the first input, or the four "
                    "outputs of an SSD detector, but the model's first output has the shape ",
                    main);
    open_canvas();
  }

  /// Returns the text, and writes any picture.
  std::string report(Execution& execution) {
    std::string page = describe(execution);
    if (canvas_) detail::write_file(utf8_path(options_.draw), encode_png(canvas_->picture()));
    if (is_noise_) page += "\nThe input was seeded noise, so this means nothing. Pass a file with --input.\n";
    return page;
  }

 private:
  /// Labels only add to a report, so a run goes on without those that cannot be read.
  void take_embedded_labels() try {
    const ModelDescription model =
        describe_model(utf8_path(options_.file), {.signature = options_.signature});
    const auto has_labels = [](const PortDescription& port) { return !port.labels.empty(); };
    const auto output = std::find_if(model.outputs.begin(), model.outputs.end(), has_labels);
    if (output == model.outputs.end()) return;
    main_ = static_cast<std::size_t>(output - model.outputs.begin());
    labels_ = output->labels;
  } catch (const Error& error) {
    warn(text(error.what(), "; running without the model's labels"));
  }

  void open_canvas() {
    const std::string file =
        options_.inputs.empty() ? "" : detail::read_file(utf8_path(options_.inputs[0]), limits().file_bytes);
    detail::require(is_image(file), "--draw needs a JPEG or PNG file as the first --input");
    canvas_.emplace(decode_picture(file, options_.inputs[0], 3), *input_);
  }

  std::optional<PictureShape> mask_of(const Shape& output) const {
    return input_ ? mask_shape(output, *input_) : std::nullopt;
  }

  std::string describe(Execution& execution) {
    std::string tensors = format_outputs(execution);
    if (execution.outputs().empty()) return tensors;
    if (detector_ && DetectorOutputs::find(execution.outputs())) {
      const std::vector<Detection> found =
          read_detections(execution, *detector_, labels_, options_.min_score);
      if (canvas_) draw_detections(*canvas_, found);
      return tensors + '\n' + format_detections(found, options_.min_score);
    }
    // Features and enlarged pictures have the shape of a mask too, so it takes a further sign.
    const AnyConstView main = execution.output(main_);
    const std::optional<PictureShape> shape = mask_of(main.shape());
    if (shape && (canvas_ || !labels_.empty())) {
      const Mask mask(main, *shape, labels_, options_.min_score);
      if (canvas_) mask.draw(*canvas_);
      return tensors + '\n' + mask.format();
    }
    detail::require(!canvas_,
                    "--draw finds no mask or boxes, since the run changed the shapes of the outputs");
    const bool is_alone = execution.outputs().size() == 1;
    if (!labels_.empty() && labels_.size() == main.size())
      return (is_alone ? "" : tensors + '\n') + format_top_classes(main, labels_);
    return is_alone && is_list_of_scores(main.info()) ? tensors + '\n' + format_top_classes(main, {})
                                                      : tensors;
  }

  static bool is_list_of_scores(const TensorInfo& output) {
    const Shape& shape = output.shape;
    return !holds_integers(output) && shape.size() > 1 &&
           std::count(shape.begin(), shape.end(), shape.size()) == 1;
  }

  const Options& options_;
  bool is_noise_ = false;
  /// The first input, if it has the shape of a picture.
  std::optional<PictureShape> input_;
  std::optional<DetectorOutputs> detector_;
  /// The first output that has embedded labels, or else the first of all.
  std::size_t main_ = 0;
  std::vector<std::string> labels_;
  std::optional<Canvas> canvas_;
};

}  // namespace weft::cli
