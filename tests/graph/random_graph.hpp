#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "graph/support.hpp"
#include "weft/detail/graph/axis_moves.hpp"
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
    constexpr std::array motifs{
        &RandomGraph::convolution,    &RandomGraph::bottleneck, &RandomGraph::residual,
        &RandomGraph::padded,         &RandomGraph::dilated,    &RandomGraph::permuted,
        &RandomGraph::reshaped,       &RandomGraph::joined,     &RandomGraph::split,
        &RandomGraph::converted,      &RandomGraph::scaled,     &RandomGraph::activated,
        &RandomGraph::channels_first, &RandomGraph::sequence,   &RandomGraph::gated,
        &RandomGraph::affine,         &RandomGraph::repeated,   &RandomGraph::standardized,
        &RandomGraph::attended};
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
    if (random.chance(0.3F)) {
      const Value narrow = keep(conv(image, random.integer(1, 9)));
      return graph.add(ConcatParams{3}, narrow, random.chance() ? image : conv(image, 4));
    }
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
    if (random.chance()) image = keep(compute(SubParams{}, constant({1}), image));
    const Value factors = constant({shape(image).back()});
    return compute(MulParams{clamp()}, image,
                   random.chance() ? compute(AddParams{}, factors, factors) : factors);
  }

  Value to_nchw(Value image) { return graph.add(TransposeParams{{0, 3, 1, 2}}, image); }
  Value to_nhwc(Value planes) { return graph.add(TransposeParams{{0, 2, 3, 1}}, planes); }

  /// A layer on a tensor of any rank, which leaves its first axis alone.
  Value along_any_axis(Value x) {
    const int rank = shape(x).rank();
    const int axis = random.integer(1, rank - 1);
    const auto list = [&](int entry, int others) {
      std::vector<int> entries(rank, others);
      entries[axis] = entry;
      return entries;
    };
    const auto pad_to_even = [axis](PadParams& params, const Sizes& sizes) {
      params.pads.after.resize(sizes.inputs[0].shape.rank());
      params.pads.after[axis] = 1 + sizes.integers(0).at(axis) % 2;
    };
    switch (random.integer(0, 10)) {
      case 0: return graph.add(ConcatParams{axis - rank}, x, activated(x));
      case 1: return graph.add(PadParams{{list(1, 0), list(2, 0)}}, x);
      case 2: return graph.add(with_sizes(PadParams{}, 1, pad_to_even), x, shape_of(graph, x));
      case 3: return graph.add(SliceParams{list(shape(x)[axis] > 1 ? 1 : 0, 0), list(-1, -1)}, x);
      case 4: return graph.add(StridedSliceParams{list(-1, 0), list(0, 0), list(-2, 1), 0, ~0U}, x);
      case 5: return graph.add(TileParams{list(2, 1)}, x);
      case 6: return compute(SubParams{}, x, graph.add(ReduceParams{ReduceKind::max, {axis}, true}, x));
      case 7: return graph.add_layer(SplitterParams{.axis = axis, .sizes = {0, -1}}, {x})[1];
      case 8: return compute(AddParams{}, constant(detail::channel_shape(shape(x), axis)), x);
      case 9: return type == DataType::float32 ? graph.add(SoftmaxParams{axis}, x) : activated(x);
      default: return activated(x);
    }
  }

  /// What exporters of NCHW networks write.
  Value channels_first(Value image) {
    Value planes = to_nchw(image);
    if (random.chance(0.4F)) planes = compute(AddParams{}, planes, to_nchw(partner(image)));
    if (random.chance(0.2F)) planes = compute(MulParams{}, planes, input({shape(planes)[2], 1}));
    for (int layers = random.integer(1, 3); layers > 0; --layers) {
      if (random.chance(0.1F)) output(planes);
      if (random.chance(0.1F))
        output(graph.add(ReduceParams{ReduceKind::min, {random.integer(1, 3)}}, planes));
      const Conv2dParams params{.padding = Padding::same, .layout = Layout::nchw};
      planes = random.chance(0.25F) ? weighted(params, planes, {5, 3, 3, shape(planes)[1]}, 5)
                                    : along_any_axis(planes);
    }
    return to_nhwc(planes);
  }

  /// The image's first row as [N, C, W], and back.
  Value sequence(Value image) {
    const detail::AxisMap flatten = detail::AxisMap::dropping(4, {2});
    const Value row = graph.add(ReduceParams{ReduceKind::max, {1}, true}, image);
    Value flow = graph.add(detail::reshape_axes(flatten), to_nchw(row));
    for (int layers = random.integer(0, 2); layers > 0; --layers) flow = along_any_axis(flow);
    if (random.chance(0.2F)) output(flow);
    return to_nhwc(graph.add(detail::reshape_axes(flatten.inverse()), flow));
  }

  Value number(float value) { return graph.constant(Tensor<float>::from({}, {value})); }

  /// SiLU or hard swish, or nearly.
  Value gated(Value image) {
    if (type != DataType::float32) return activated(image);
    const Value other = random.chance(0.8F) ? image : partner(image);
    if (random.chance())
      return graph.add(MulParams{}, other, keep(graph.add(ActivationParams{ActivationKind::sigmoid}, image)));
    const Value gate = graph.add(AddParams{Clamp::relu6()}, image, number(random.pick({3.F, 3.F, 2.F})));
    return graph.add(DivParams{}, keep(graph.add(MulParams{}, gate, other)), number(6));
  }

  Value affine(Value image) {
    if (type != DataType::float32) return scaled(image);
    const auto map = [&](Value x) {
      const Value values =
          constant(random.pick({Shape{}, Shape{shape(x).back()}, Shape{shape(x)[2], 1}}), 0.5F, 2);
      const Operation operation =
          random.pick<Operation>({AddParams{clamp()}, SubParams{}, MulParams{}, DivParams{}});
      const bool swaps = operation.name() != "Div" && random.chance();
      return keep(swaps ? graph.add(operation, values, x) : graph.add(operation, x, values));
    };
    const Value mapped = map(random.chance() ? map(image) : image);
    if (random.chance()) return map(keep(depthwise(mapped)));
    return map(keep(conv(mapped, 6, random.pick({1, 3}), {.padding = Padding::same})));
  }

  Value repeated(Value image) {
    const auto shifted = [&] { return graph.add(AddParams{clamp()}, image, image); };
    const Value first = keep(shifted());
    return compute(SubParams{}, activated(first), shifted());
  }

  /// A layer or RMS normalisation as exporters spell it.
  Value standardized(Value image) {
    if (type != DataType::float32) return activated(image);
    const MeanParams mean{{random.pick({-1, 3, 1})}, true};
    if (random.chance()) image = keep(graph.add(SubParams{}, image, graph.add(mean, image)));
    const Value variance = graph.add(mean, graph.add(MulParams{}, image, image));
    const Value spread = graph.add(SqrtParams{}, graph.add(AddParams{}, variance, constant({}, 0.1F, 1)));
    return scaled(keep(graph.add(DivParams{}, image, spread)));
  }

  /// An attention whose heads are the rows or the columns of images, with a rotary embedding on its queries.
  Value attended(Value image) {
    if (type != DataType::float32) return activated(image);
    const auto heads = [&, turns = random.chance()](Value x) {
      return turns ? graph.add(TransposeParams{{0, 2, 1, 3}}, x) : x;
    };
    const Value query = heads(shape(image).back() % 2 == 0 && random.chance() ? rotated(image) : image);
    const Value key = graph.add(TransposeParams{{0, 1, 3, 2}}, heads(partner(image)));
    Value scores =
        graph.add(MulParams{}, graph.add(BatchMatMulParams{}, query, key), constant({}, -0.1F, 0.1F));
    if (random.chance()) scores = graph.add(AddParams{}, scores, constant({shape(scores).back()}));
    const Value weights = graph.add(SoftmaxParams{random.pick({-1, -1, 3, 2})}, scores);
    if (random.chance(0.1F)) output(weights);
    return heads(graph.add(BatchMatMulParams{}, weights, heads(partner(image))));
  }

  Value rotated(Value image) {
    const std::vector<Value> halves = graph.add_layer(SplitterParams{.axis = 3, .parts = 2}, {image});
    const Value turned = graph.add(ConcatParams{3}, graph.add(NegParams{}, halves[1]), halves[0]);
    const Shape table{shape(image)[2], shape(image)[3]};
    const Value straight = graph.add(MulParams{}, image, constant(table));
    return graph.add(AddParams{}, straight, graph.add(MulParams{}, turned, constant(table)));
  }

  std::vector<Value> images_;
};

}  // namespace weft::test
