#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "graph/support.hpp"
#include "weft/graph/shape_of.hpp"

namespace weft::test {

/// A seeded network of images, rich in what the passes look for and in near misses: any tensor may have a
/// second reader, be an output, or be dead.
class RandomGraph : Builder {
 public:
  static Graph make(std::uint64_t seed, int motifs = 12) {
    RandomGraph maker(seed);
    for (int motif = 0; motif < motifs; ++motif) maker.add_motif();
    maker.output(maker.images_.back());
    for (int extra = maker.random.integer(0, 3); extra > 0; --extra) maker.output(maker.any_image());
    return std::move(maker.graph);
  }

 private:
  explicit RandomGraph(std::uint64_t seed)
      : Builder{std::array{DataType::float32, DataType::int8, DataType::uint8}[seed % 3], Random(seed)} {
    const Shape first{random.integer(1, 2), random.integer(4, 12), random.integer(4, 12),
                      random.integer(1, 20)};
    for (int inputs = random.integer(1, 2); inputs > 0; --inputs) keep(input(first));
  }

  void add_motif() {
    constexpr std::array motifs{&RandomGraph::convolution, &RandomGraph::bottleneck, &RandomGraph::residual,
                                &RandomGraph::padded,      &RandomGraph::dilated,    &RandomGraph::permuted,
                                &RandomGraph::reshaped,    &RandomGraph::joined,     &RandomGraph::split,
                                &RandomGraph::converted,   &RandomGraph::scaled,     &RandomGraph::activated};
    constexpr std::int64_t most_elements = 4000;
    Value image = random.chance(0.8F) ? images_.back() : any_image();
    if (shape(image).size() > most_elements) image = images_.front();
    keep((this->*motifs[random.integer(0, motifs.size() - 1)])(image));
  }

  Value keep(Value image) { return images_.emplace_back(image); }
  Value any_image() { return images_[random.integer(0, static_cast<int>(images_.size()) - 1)]; }
  Clamp clamp() { return random.pick({Clamp{}, Clamp{}, Clamp::relu(), Clamp::relu6(), Clamp::relu1()}); }

  /// Another image of the same shape, or else the same one.
  Value partner(Value image) {
    std::vector<Value> alike;
    for (const Value other : images_) {
      if (shape(other) == shape(image)) alike.push_back(other);
    }
    return alike.empty() ? image : alike[random.integer(0, static_cast<int>(alike.size()) - 1)];
  }

  Value activated(Value image) {
    const ActivationParams params{.kind = random.pick({ActivationKind::relu, ActivationKind::bounded_relu}),
                                  .min = random.real(-1, 0),
                                  .max = random.real(0.2F, 2)};
    return random.chance(0.8F) ? graph.add(params, image) : compute(params, image);
  }

  Value convolution(Value image) {
    const int stride = random.pick({1, 1, 2});
    const Conv2dParams params{.strides = {stride, stride}, .padding = Padding::same, .activation = clamp()};
    const int kernel = random.pick({1, 3});
    image = keep(conv(image, random.integer(1, 20), kernel, params));
    if (type == DataType::float32 && random.chance()) image = keep(normalize(image, {.activation = clamp()}));
    return random.chance() ? activated(image) : image;
  }

  Value bottleneck(Value image) {
    const std::int64_t channels = shape(image).back();
    const int stride = random.pick({1, 1, 2});
    Value flow = random.chance() ? keep(conv(image, 3 * channels, 1, {.activation = clamp()})) : image;
    flow =
        keep(depthwise(flow, {.strides = {stride, stride}, .padding = Padding::same, .activation = clamp()}));
    flow = keep(conv(flow, channels));
    return stride == 1 && random.chance() ? compute(AddParams{clamp()}, image, flow) : flow;
  }

  Value residual(Value image) {
    const Value other = partner(image);
    const Value branch = keep(conv(image, shape(image).back(), 3, {.padding = Padding::same}));
    return activated(
        keep(random.chance() ? compute(AddParams{}, branch, other) : compute(AddParams{}, other, branch)));
  }

  Value padded(Value image) {
    const PadParams pad{
        .pads = {{0, 1, random.integer(1, 3), 0}, {0, random.integer(1, 2), 1, random.pick({0, 0, 0, 1})}},
        .mode = random.pick({PadMode::constant, PadMode::constant, PadMode::symmetric}),
        .value = random.pick({0.0, 0.0, 0.5})};
    image = keep(graph.add(pad, image));
    if (random.chance(0.2F)) return graph.add(Pooling2dParams{.kernel = {2, 2}}, image);
    return random.chance() ? conv(image, 8, 3, {.strides = {2, 1}})
                           : depthwise(image, {.pads = {.after = {1, 0}}});
  }

  Value dilated(Value image) {
    const std::vector<int> odd{static_cast<int>(shape(image)[1] % 2), static_cast<int>(shape(image)[2] % 2)};
    image = graph.add(SpaceToBatchNdParams{{2, 2}, {{2, 2}, {2 + odd[0], 2 + odd[1]}}}, image);
    image = random.chance() ? conv(image, 6, 3) : depthwise(image, {});
    return graph.add(BatchToSpaceNdParams{{2, 2}, {.after = odd}}, keep(image));
  }

  Value permuted(Value image) {
    const std::vector<int> order{0, 3, 1, 2};
    image = keep(graph.add(TransposeParams{order}, image));
    return random.chance() ? graph.add(PermuteParams{order}, image)
                           : graph.add(TransposeParams{{0, 2, 1, 3}}, image);
  }

  Value reshaped(Value image) {
    const std::vector<int> extents(shape(image).begin(), shape(image).end());
    Value flat = graph.add(ReshapeParams{{ReshapeParams::infer}}, image);
    if (random.chance()) flat = activated(flat);
    if (random.chance(0.2F)) return graph.add(ReshapeParams{extents}, flat);
    // Reading the shape of another tensor, which a fusion may swallow, must not change what that fusion does.
    const auto restore = [](ReshapeParams& params, const Sizes& sizes) { params.shape = sizes.integers(0); };
    return graph.add(with_sizes(ReshapeParams{}, 1, restore), flat, shape_of(graph, partner(image)));
  }

  Value joined(Value image) {
    const Value other = random.chance() ? partner(image) : keep(activated(image));
    return graph.add(ConcatParams{random.pick({0, 1, 1, 3})}, image, other);
  }

  Value split(Value image) {
    const int axis = random.pick({1, 1, 3});
    if (shape(image)[axis] < 2) return activated(image);
    const std::vector<Value> parts = graph.add_layer(SplitterParams{.axis = axis, .sizes = {1, -1}}, {image});
    return compute(AddParams{}, keep(parts[0]), keep(parts[1]));
  }

  Value converted(Value image) {
    const TensorInfo& info = graph.info(image);
    if (type == DataType::float32) return graph.add(MaximumParams{}, image, partner(image));
    return graph.add({.type = type, .quantization = info.quantization}, QuantizeParams{},
                     graph.add(DequantizeParams{}, image));
  }

  Value scaled(Value image) {
    const Value factors = constant({shape(image).back()});
    return compute(MulParams{clamp()}, image,
                   random.chance() ? compute(AddParams{}, factors, factors) : factors);
  }

  std::vector<Value> images_;
};

}  // namespace weft::test
