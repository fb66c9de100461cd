#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "weft/detail/families/map/mixed_chain.hpp"
#include "weft/detail/graph/evaluate.hpp"

namespace weft::cli {

/// A chain of maps of mixed types has no reference loop of its own. This runs those of its links in turn.
class ChainReference final : public LayerKernel {
  using Chain = detail::MixedChainParams;

 public:
  ChainReference(Chain chain, std::shared_ptr<const Backend> reference)
      : chain_(std::move(chain)), reference_(std::move(reference)) {}

  std::unique_ptr<LayerKernel> clone() const override { return std::make_unique<ChainReference>(*this); }

  void bind(std::span<const TensorHandle> inputs, std::span<const TensorHandle> outputs,
            std::byte* /*scratch*/) override {
    inputs_.assign(inputs.begin(), inputs.end());
    output_ = outputs[0];
  }

  void run() override {
    AnyTensor flow;
    for (const Chain::Link& link : chain_.links) {
      LayerSignature layer{.name = {}, .operation = link.operation, .outputs = {link.result}};
      std::vector<AnyConstView> operands;
      for (const int position : link.operands)
        layer.inputs.push_back(operands.emplace_back(operand(link, position, flow)).info());
      layer.outputs[0].shape = detail::Validator(link.operation).output_shape({layer.inputs, {}});
      flow = std::move(detail::evaluate(layer, operands, {}, *reference_)[0]);
    }
    detail::copy_view(flow, output_.host_view());
  }

 private:
  AnyConstView operand(const Chain::Link& link, int position, const AnyTensor& flow) const {
    if (position == Chain::previous) return flow;
    return position == Chain::own_scalar ? AnyConstView(*link.scalar)
                                         : AnyConstView(inputs_[position].host_view());
  }

  Chain chain_;
  std::shared_ptr<const Backend> reference_;
  std::vector<TensorHandle> inputs_;
  TensorHandle output_;
};

}  // namespace weft::cli
