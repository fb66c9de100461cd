#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "weft/detail/families/depthwise/bottleneck.hpp"
#include "weft/detail/opencl/depthwise/block_fusion.hpp"
#include "weft/detail/opencl/gemm/convolution.hpp"
#include "weft/detail/opencl/runtime/shared_scratch.hpp"

namespace weft::inline v1::detail {

/// A MobileNet block in one, two or three launches. It is a tunable kernel. A convolution that has a launch
/// of its own chooses its own variant, and does so only on demand, because that builds programs.
class BlockConvolution {
  using Op = Definition<BottleneckParams>;
  using Fusion = BlockVariant::Fusion;

 public:
  BlockConvolution(const OpenCL& gpu, const BottleneckParams& params, Weights weights, DataType type)
      : params_(params),
        taps_(Op::Depthwise::filter(params.depthwise, weights[2].shape())),
        depthwise_(gpu, {.filter = taps_, .type = type, .activation = params.depthwise.activation},
                   weights.subspan(2, 2)),
        project_(gpu, pointwise(params.project, weights[4], type, params.add), weights.last(2)),
        fused_(gpu, project_.filter().format()) {
    if (params.expand)
      expand_.emplace(gpu, pointwise(*params.expand, weights[0], type, {}), weights.first(2));
    for (std::size_t index = 0; index < weights.size(); ++index) weights_[index] = weights[index].info();
    std::vector<BlockVariant> variants(1);
    for (const GemmVariant& gemm : fused_.variants()) {
      if (GemmPrologue::suits(gemm)) variants.push_back({Fusion::depthwise, gemm});
      if (expand_ && gemm.slices > 1) variants.push_back({Fusion::whole, gemm});
    }
    variants_ = std::make_shared<const std::vector<BlockVariant>>(std::move(variants));
  }

  DeviceSink& sink() { return project_.sink(); }

  void plan(Infos inputs, const TensorInfo& output) {
    tensors_ = Op::tensors(params_, {inputs, weights_});
    source_ = inputs[0];
    project_inputs_ = {tensors_.filtered, inputs.back()};
    input_count_ = inputs.size();
    output_ = output;
    expands_ = expand_ && tensors_.expanded.shape.size() > 0;
    prepared_.reset();
    if (expands_) {
      expand_->describe_problem(resolve(*params_.expand, *expand_, source_), {&source_, 1},
                                tensors_.expanded);
      best_expand_ = best_variant(*expand_);
    }
    depthwise_.describe_problem(Op::Depthwise::resolve(params_.depthwise, taps_, tensors_.expanded),
                                {&tensors_.expanded, 1}, tensors_.filtered);
    const Convolution project = resolve(params_.project, project_, tensors_.filtered);
    project_.describe_problem(project, project_inputs(), output);
    best_project_ = best_variant(project_);
    fused_.plan(project);
    choose_variant(gpu(), *this, inputs, output);
  }

  /// Only the GEMM's own kernel can expand an input that is not aligned.
  void run(const Call<OpenCL>& call) {
    const bool whole = variant_.fusion == Fusion::whole;
    if (whole && is_aligned(call)) return fused_.run(project_.filter(), call, project_.filter().weights());
    const Fusion fusion = whole ? Fusion::none : variant_.fusion;
    prepare_stages(fusion);
    scratch_.use(gpu(), [&](const SharedScratch::Tensors& between) {
      if (expands_) expand_->run({call.inputs.first(1), std::span(between).first(1)});
      std::array inputs{expands_ ? between[0] : call.inputs[0], call.inputs.back()};
      const Call<OpenCL> last{std::span(inputs).first(call.inputs.size()), call.outputs};
      if (fusion == Fusion::depthwise)
        return fused_.run(project_.filter(), last, project_.filter().weights());
      depthwise_.run({last.inputs.first(1), std::span(between).last(1)});
      inputs[0] = between[1];
      project_.run(last);
    });
  }

  std::span<const BlockVariant> variants() const { return *variants_; }
  std::string problem() const { return text(depthwise_.problem(), " then ", fused_.problem()); }
  std::string variant_name() const { return to_string(variant_); }

  /// Without fast local memory there is no estimate in nanoseconds, and only the tuner chooses to fuse.
  double estimate(const BlockVariant& variant) const {
    const double launch = gpu().runtime().costs.launch;
    if (variant.fusion == Fusion::whole) return block_fusion().estimate(variant);
    const double expanding = expands_ ? expand_->estimate(best_expand_) + launch : 0;
    if (variant.fusion == Fusion::depthwise) return expanding + block_fusion().estimate(variant);
    if (!gpu().device().has_fast_local_memory) return 0;
    return expanding + estimate_depthwise(gpu(), taps_, fused_.size().rows) + launch +
           project_.estimate(best_project_);
  }

  void use(const BlockVariant& variant) {
    variant_ = variant;
    if (variant.fusion != Fusion::whole) prepare_stages(variant.fusion);
    if (variant.fusion == Fusion::none) return;
    fused_.set_prologue(block_fusion().prologue(variant));
    fused_.use(variant.gemm, project_.filter());
  }

 private:
  static DenseConvolution::Setup pointwise(const Conv2dParams& params, const AnyConstView& weights,
                                           DataType type, const std::optional<ResidualAdd>& add) {
    return {.filter = Op::Conv::filter(params, weights.shape()),
            .type = type,
            .activation = params.activation,
            .add = add};
  }

  static Convolution resolve(const Conv2dParams& params, const DenseConvolution& stage,
                             const TensorInfo& input) {
    return Op::Conv::resolve(params, stage.filter().layout().filter, input);
  }

  static GemmVariant best_variant(const DenseConvolution& stage) {
    std::vector<double> times;
    for (const GemmVariant& variant : stage.variants()) times.push_back(stage.estimate(variant));
    return stage.variants()[std::min_element(times.begin(), times.end()) - times.begin()];
  }

  const OpenCL& gpu() const { return fused_.gpu(); }
  Infos project_inputs() const { return Infos(project_inputs_).first(input_count_); }

  BlockFusion block_fusion() const {
    return {expands_ ? &expand_->filter() : nullptr, depthwise_, fused_, project_.filter().format()};
  }

  /// Readies the convolutions that this much fusion leaves with launches of their own.
  void prepare_stages(Fusion fusion) {
    if (prepared_ && *prepared_ <= fusion) return;
    const bool is_apart = fusion == Fusion::none;
    scratch_.reserve(gpu(), expands_ ? tensors_.expanded : TensorInfo{},
                     is_apart ? tensors_.filtered : TensorInfo{});
    if (expands_ && !prepared_) choose_variant(gpu(), *expand_, {&source_, 1}, tensors_.expanded);
    if (is_apart) {
      choose_variant(gpu(), depthwise_, {&tensors_.expanded, 1}, tensors_.filtered);
      choose_variant(gpu(), project_, project_inputs(), output_);
    }
    prepared_ = fusion;
  }

  BottleneckParams params_;
  std::array<TensorInfo, Op::weight_count> weights_;
  Filter taps_;
  std::optional<DenseConvolution> expand_;
  DepthwiseConvolution depthwise_;
  DenseConvolution project_;
  GemmLaunch fused_;
  std::shared_ptr<const std::vector<BlockVariant>> variants_;

  TensorInfo source_;
  BottleneckTensors tensors_;
  std::array<TensorInfo, 2> project_inputs_;
  std::size_t input_count_ = 1;
  TensorInfo output_;
  bool expands_ = false;
  GemmVariant best_expand_;
  GemmVariant best_project_;
  BlockVariant variant_;
  /// The least fusion for which the stages are ready.
  std::optional<Fusion> prepared_;
  SharedScratch scratch_;
};

/// The graph's fused MobileNet block.
class DeviceBottleneck {
 public:
  DeviceBottleneck(const OpenCL& gpu, const BottleneckParams& params, Weights weights, DataType type)
      : block_(gpu, params, weights, type) {}

  void plan(Infos inputs, Infos outputs) { block_.plan(inputs, outputs[0]); }

  void run(const Call<OpenCL>& call) {
    block_.sink().serve(call, [&](const Call<OpenCL>& own) { block_.run(own); });
  }

  static bool can_merge(const Merger& merger) {
    return DeviceSink::takes(merger) && !merger.feeds_first_input();
  }

  void merge(const Merger* merger) { block_.sink().merge(merger); }
  static bool takes_output_pitch() { return true; }
  void set_output_pitch(Index pitch) { block_.sink().set_output_pitch(pitch); }
  std::string_view variant() const { return variant_ = block_.variant_name(); }

 private:
  BlockConvolution block_;
  mutable std::string variant_;
};

template <class T>
struct Implementation<BottleneckParams, T, OpenCL> {
  using Kernel = DeviceBottleneck;
};

}  // namespace weft::inline v1::detail
