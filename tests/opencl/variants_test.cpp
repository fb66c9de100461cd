// Each way of running a convolution, against Reference. The operators' own tests meet only the variants that
// the heuristic picks for this device. Every program costs a second or two on a CPU driver, so by default one
// variant of each kind is run; the test "[every-variant]" runs them all.

#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "support/backends.hpp"
#include "support/catch.hpp"
#include "support/effort.hpp"
#include "support/random.hpp"
#include "weft/detail/opencl/depthwise/bottleneck.hpp"
#include "weft/detail/opencl/gemm/batch_matmul.hpp"

namespace weft::test::variants_test {
namespace {

using namespace detail;
using enum DataType;

struct Stage {
  Shape weights;
  Index outputs = 0;
};

/// An operator with seeded tensors, and the output of Reference.
class Case {
 public:
  template <class Params>
  Case(const Params& params, DataType type, const std::vector<Shape>& inputs,
       const std::vector<Stage>& stages = {})
      : operation_(params),
        factory_(find_factory<Params, OpenCL>(type)),
        name_(text(operation_.name(), ' ', type, inputs)) {
    Random random(static_cast<std::uint64_t>(inputs[0].size()));
    std::vector<TensorInfo> infos;
    for (const Shape& shape : inputs)
      inputs_.push_back(random.tensor(infos.emplace_back(random.info(type, shape))));
    for (const Stage& stage : stages) {
      constexpr float reach = 0.2F;
      weights_.push_back(
          random.tensor(random.info(type == int16 ? int8 : type, stage.weights, reach), -reach, reach));
      weights_.push_back(random.tensor({is_float(type) ? float32 : int32, {stage.outputs}}));
    }
    auto reference = make_operator(Reference(), params, type, weight_views());
    expected_ = AnyTensor(random.info(type, reference.output_shape(infos), 4));
    reference(std::vector<AnyConstView>(inputs_.begin(), inputs_.end()), std::array{expected_.view()});
  }

  /// Runs the case, and returns the name of the variant that ran.
  std::string check(bool aligned = true) const {
    const OpenCL& gpu = test::gpu();
    const auto place = [&](const TensorInfo& info) {
      const std::size_t offset = aligned ? 0 : size_of(info.type);
      return upload_values(gpu, std::vector<std::uint8_t>(offset + info.bytes(), 0xff)).alias(info, offset);
    };
    std::vector<AnyDeviceTensor> inputs;
    for (const AnyTensor& input : inputs_) gpu.upload(input, inputs.emplace_back(place(input.info())));
    const std::array outputs{place(expected_.info())};
    Operator<OpenCL> op(gpu, operation_, expected_.type(), weight_views(), factory_);
    op(inputs, outputs);
    const std::string mismatch =
        difference(gpu.download(outputs[0]), expected_, same_bytes_if_integer(expected_.info()));
    INFO(name_ << ", " << op.variant() << (aligned ? "" : ", unaligned") << ": " << mismatch);
    CHECK(mismatch.empty());
    return std::string(op.variant());
  }

 private:
  std::vector<AnyConstView> weight_views() const { return {weights_.begin(), weights_.end()}; }

  Operation operation_;
  KernelFactory<OpenCL> factory_;
  std::string name_;
  std::vector<AnyTensor> inputs_;
  std::vector<AnyTensor> weights_;
  AnyTensor expected_;
};

void force(const std::string& variant) {
  gpu().runtime().tuner.tuning.set(device_identity(gpu().device()), any_problem, {variant});
}

/// A 3x3 convolution with a residual, whose rows, columns and steps each end in the middle of a block.
Case residual_case(DataType type) {
  const ResidualConv2dParams params{{.padding = Padding::same, .activation = {.min = -3}},
                                    {Random(1).quantization(type, 4), Clamp::relu6()}};
  if (briefly()) return {params, type, {{1, 3, 7, 16}, {1, 3, 7, 20}}, {{{20, 3, 3, 16}, 20}}};
  return {params, type, {{2, 9, 11, 48}, {2, 9, 11, 132}}, {{{132, 3, 3, 48}, 132}}};
}

/// The modes of the GEMM that `residual_case` does not reach.
std::vector<Case> other_modes(DataType type) {
  if (briefly()) {
    return {{FullyConnectedParams{}, type, {{7, 80}}, {{{12, 80}, 12}}},
            {Conv3dParams{.padding = Padding::same, .groups = 2},
             type,
             {{1, 2, 3, 2, 10}},
             {{{2, 1, 2, 5, 6}, 6}}},
            {TransposeConv2dParams{.strides = {2, 1}}, type, {{1, 2, 3, 6}}, {{{5, 3, 2, 6}, 5}}}};
  }
  return {
      {FullyConnectedParams{}, type, {{67, 1040}}, {{{36, 1040}, 36}}},
      {Conv3dParams{.strides = {1, 2, 1}, .dilations = {1, 1, 2}, .padding = Padding::same, .groups = 2},
       type,
       {{2, 3, 6, 5, 38}},
       {{{2, 3, 3, 19, 14}, 14}}},
      {Conv2dParams{.strides = {2, 2}, .pads = {{1, 2}, {0, 1}}},
       type,
       {{1, 9, 8, 24}},
       {{{8, 3, 3, 24}, 8}}},
      {TransposeConv2dParams{.strides = {2, 3}, .padding = Padding::same},
       type,
       {{2, 4, 5, 70}},
       {{{9, 5, 2, 70}, 9}}},
  };
}

std::vector<GemmVariant> variants_for(DataType type) {
  const Filter filter = Filter::outputs_first(4, {1, 3, 3}, 16);
  const SumFormat format = gemm_format(gpu(), type, filter, AnyTensor(TensorInfo{type, {1}}), false);
  return gemm_variants(gpu(), format, DeviceWinograd::suits(filter, format));
}

/// Runs the variants, and of those that `kind` does not tell apart only the last.
void check_variants(const Case& subject, DataType type, const auto& kind) {
  const std::vector<GemmVariant> variants = variants_for(type);
  std::set<decltype(kind(variants[0]))> seen;
  for (auto variant = variants.rbegin(); variant != variants.rend(); ++variant) {
    constexpr int most_slices = 8;
    if (variant->slices > most_slices || !seen.insert(kind(*variant)).second) continue;
    force(to_string(*variant));
    CHECK(subject.check() == to_string(*variant));
  }
}

auto method_of(const GemmVariant& variant) {
  return std::tuple(variant.method, variant.slices > 1, variant.winograd);
}

void check_depthwise(DataType type, int kernel, int stride, std::span<const DepthwiseVariant> variants) {
  const DepthwiseConv2dParams params{
      .strides = {stride, stride}, .padding = Padding::same, .activation = Clamp::relu()};
  const Case subject(params, type, {{2, 13, 9, 20}}, {{{1, kernel, kernel, 20}, 20}});
  for (const DepthwiseVariant& variant : variants) {
    force(to_string(variant));
    CHECK(subject.check() == to_string(variant));
  }
  subject.check(false);
}

/// Runs a MobileNet block with the depthwise convolution on its own, and inside each kind of GEMM with
/// and without the expansion. The channels fill whole chunks unless it is `ragged`.
void check_bottleneck(DataType type, int kernel, int stride, bool ragged = false) {
  const int inputs = ragged ? 12 : 16;
  const int wide = ragged ? 36 : 32;  // so that a patch fits the 16 KiB of local memory of a phone
  const int outputs = ragged ? 18 : 20;
  Random random(2);
  const BottleneckParams params{
      .expand = Conv2dParams{.activation = Clamp::relu6()},
      .expanded = random.quantization(type),
      .depthwise = {.strides = {stride, stride}, .padding = Padding::same, .activation = Clamp::relu6()},
      .filtered = random.quantization(type),
      .add = ResidualAdd{random.quantization(type)}};
  const Case subject(
      params, type, {{2, 7 * stride, 5 * stride, inputs}, {2, 7, 5, outputs}},
      {{{wide, 1, 1, inputs}, wide}, {{1, kernel, kernel, wide}, wide}, {{outputs, 1, 1, wide}, outputs}});
  std::set<decltype(method_of({}))> seen;
  for (const GemmVariant& variant : variants_for(type)) {
    const bool is_small = variant.slices > 1 && variant.block_rows() == 16;
    if (!is_small || !seen.insert(method_of(variant)).second) continue;
    for (const auto fusion : {BlockVariant::Fusion::depthwise, BlockVariant::Fusion::whole}) {
      const std::string name = to_string(BlockVariant{fusion, variant});
      force(name);
      CHECK(subject.check() == name);
    }
  }
  subject.check(false);
  force("separate");
  CHECK(subject.check() == "separate");
}

void check_every_variant(DataType type) {
  if (type != int16) check_bottleneck(type, 3, 2);
  if (type != int16 && !briefly()) check_bottleneck(type, 3, 1, true);
  const auto program = [](const GemmVariant& variant) {
    return std::tuple(method_of(variant), variant.rows, variant.quads, variant.depth,
                      variant.stages_operands() ? variant.across : 0, variant.group());
  };
  if (type != int16) check_variants(residual_case(type), type, program);
  std::set<decltype(method_of({}))> seen;
  const std::vector<Case> cases = other_modes(type);
  for (const GemmVariant& variant : variants_for(type)) {
    if (!seen.insert(method_of(variant)).second) continue;
    force(to_string(variant));
    for (const Case& subject : cases) {
      subject.check();
      subject.check(false);
    }
  }
  check_depthwise(type, 3, 1, DepthwiseConvolution::variants());
  check_depthwise(type, 5, 2, DepthwiseConvolution::variants());
}

}  // namespace

TEST_CASE("each method of the GEMM matches Reference") {
  for (const DataType type : {float32, uint8}) check_variants(residual_case(type), type, method_of);
}

TEST_CASE("Winograd in half is close to the direct result, on any alignment") {
  const Case subject(Conv2dParams{.pads = {{2, 0}, {1, 1}}}, float16, {{1, 6, 7, 8}}, {{{4, 3, 3, 8}, 4}});
  force(to_string(variants_for(float32).back()));
  subject.check();
  subject.check(false);
}

TEST_CASE("arithmetic is in half only on a device that has it, and sums only if the user asks") {
  const Case subject(Conv2dParams{}, float16, {{1, 5, 7, 12}}, {{{20, 1, 1, 12}, 20}});
  const bool has_halves = gpu().device().has_extension("cl_khr_fp16") && !has_tensor_cores(gpu().device());
  GemmVariant variant = variants_for(float32).front();
  force({});
  CHECK_FALSE(subject.check().starts_with("half"));
  variant.halves = HalfArithmetic::products;
  force(to_string(variant));
  CHECK(subject.check().starts_with("half products") == has_halves);
  variant.halves = HalfArithmetic::sums;
  force(to_string(variant));
  CHECK_FALSE(subject.check().starts_with("half"));
  force({});
  gpu().runtime().half_sums = true;
  CHECK(subject.check().starts_with("half sums") == has_halves);
  gpu().runtime().half_sums = false;
}

TEST_CASE("local memory serves ragged, grouped and transposed shapes") {
  force(to_string(GemmVariant{GemmMethod::tiled, 4, 1, 8, 8, 1, 2}));
  for (const Case& subject : other_modes(int8)) subject.check();
  Case(BatchMatMulParams{.transpose_left = true}, float32, {{2, 1, 21, 35}, {3, 21, 38}}).check();
}

TEST_CASE("depthwise items of several pixels match Reference") {
  const auto last = DepthwiseConvolution::variants().last(1);
  check_depthwise(float32, 3, 2, last);
  check_depthwise(uint8, 5, 1, last);
}

TEST_CASE("a depthwise convolution inside the GEMM matches Reference") {
  check_bottleneck(float32, 3, 1);
  check_bottleneck(uint8, 5, 2, true);
}

TEST_CASE("every variant matches Reference", "[.][every-variant]") {
  for (const DataType type : {float32, float16, int8, uint8, int16}) {
    DYNAMIC_SECTION(to_string(type)) { check_every_variant(type); }
  }
}

}  // namespace weft::test::variants_test
