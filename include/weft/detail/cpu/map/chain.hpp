#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "weft/detail/cpu/map/cast.hpp"
#include "weft/detail/families/map/mixed_chain.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// Stands for some links of a chain that are together a function from one byte to another.
class TableKernel {
 public:
  TableKernel(const Cpu& cpu, const TensorInfo& input, const TensorInfo& output,
              FunctionRef<void(const ReferenceCall&)> links)
      : engine_(cpu) {
    engine_.plan({{&input, 1}, output}, bytes_.plan(engine_.features(), input, output, links));
  }

  const MapEngine& engine() const { return engine_; }
  const void* context() const { return bytes_.context(); }

 private:
  MapEngine engine_;
  ByteMap bytes_;
};

/// Takes each tile of the inputs through all the links of a chain, so that what passes between them stays in
/// the first-level cache. To its engine the chain is one row function. Each link is the kernel that it would
/// be as a layer, so the results are the same and no loop is compiled for chains.
class ChainKernel {
 public:
  /// A template, so that it is compiled where every map's `CpuFunction` is known.
  template <class Operators = MapOperators>
  WEFT_COLD ChainKernel(const Cpu& cpu, const MixedChainParams& params, Weights weights)
      : cpu_(cpu), links_(params.links), engine_(cpu) {
    for (const Link& link : links_) {
      const auto add = [&]<class Params>(const Params& map) {
        if constexpr (MapParams<Params>) {  // which keeps its type, so the result's is that of its inputs
          steps_.push_back({MapKernel(cpu, map, weights, link.result.type), link.operands});
        } else if constexpr (ConversionParams<Params>) {
          steps_.push_back({ConversionKernel(cpu, map, weights), link.operands});
        } else {
          steps_.push_back({CastKernel(cpu, map, weights), link.operands});
        }
      };
      visit_mixed_link(link.operation, add, Operators{});
      if (link.scalar) steps_.back().scalars = fill_tile(*link.scalar);
    }
  }

  /// The steps depend only on types and scales, which in a network never change.
  void plan(Infos inputs, Infos outputs) {
    if (!links_.empty()) plan_steps(inputs);
    engine_.plan({inputs, outputs[0]}, on_stored(chain_row));
  }

  void run(const Call<Cpu>& call) const { engine_.run(call, this); }

  IndexRange pieces_within(IndexRange elements) const { return engine_.pieces_within(elements); }
  void run_pieces(const Call<Cpu>& call, IndexRange pieces, int /*worker*/) const {
    engine_.run_pieces(call, pieces, this);
  }

  std::string_view variant() const {
    return steps_.size() == 1 && std::holds_alternative<TableKernel>(steps_[0].kernel) ? "table" : "tiled";
  }

 private:
  using Link = MixedChainParams::Link;
  using Tile = MapEngine::Tile;
  static constexpr int previous = MixedChainParams::previous;
  static constexpr int own_scalar = MixedChainParams::own_scalar;
  static constexpr Index tile_length = MapEngine::tile_bytes / sizeof(float);

  /// Where each kind of operand is.
  using Sources = std::array<const void*, own_scalar + 1>;

  struct Step {
    std::variant<MapKernel, ConversionKernel, CastKernel, TableKernel> kernel;
    std::vector<int> operands;
    /// The link's scalar, repeated.
    std::shared_ptr<const Tile> scalars{};
  };

  static std::shared_ptr<const Tile> fill_tile(const AnyTensor& scalar) {
    const auto tile = std::make_shared<Tile>();
    const std::size_t bytes = size_of(scalar.type());
    for (Index index = 0; index < tile_length; ++index)
      std::memcpy(tile->bytes + index * bytes, scalar.data(), bytes);
    return tile;
  }

  static TensorInfo as_tile(const TensorInfo& info) { return {info.type, {tile_length}, info.quantization}; }

  TensorInfo operand_info(std::size_t link, int operand, Infos inputs) const {
    if (operand == own_scalar) return as_tile(links_[link].scalar->info());
    return as_tile(operand == previous ? links_[link - 1].result : inputs[operand]);
  }

  WEFT_COLD void plan_steps(Infos inputs) {
    for (std::size_t link = 0; link < links_.size(); ++link) {
      std::vector<TensorInfo> operands;
      for (const int operand : links_[link].operands) operands.push_back(operand_info(link, operand, inputs));
      const std::array results{as_tile(links_[link].result)};
      const auto plan_link = [&](auto& kernel) {
        if constexpr (requires { kernel.plan(operands, results); }) kernel.plan(operands, results);
      };
      std::visit(plan_link, steps_[link].kernel);
    }
    steps_ = with_tables(inputs);
    links_.clear();
  }

  /// How many links, from the `first` on, give a byte and read nothing but one `source` and scalars.
  std::size_t links_in_table(std::size_t first, int source) const {
    std::size_t count = 0;
    for (std::size_t link = first; link < links_.size(); ++link) {
      const auto follows_from_source = [&](int operand) {
        return operand == source || operand == own_scalar || (operand == previous && link > first);
      };
      const std::vector<int>& operands = links_[link].operands;
      if (!std::all_of(operands.begin(), operands.end(), follows_from_source)) break;
      if (is_8bit(links_[link].result.type)) count = link + 1 - first;
    }
    return count;
  }

  /// Replaces links by tables, which those links' own kernels fill.
  std::vector<Step> with_tables(Infos inputs) const {
    const RunMode<Cpu> mode(cpu_);
    std::vector<Step> steps;
    for (std::size_t first = 0; first < links_.size();) {
      const std::vector<int>& operands = links_[first].operands;
      const int source = operands.front() == own_scalar ? operands.back() : operands.front();
      const TensorInfo input = operand_info(first, source, inputs);
      const std::size_t count = is_8bit(input.type) ? links_in_table(first, source) : 0;
      if (count == 0) {
        steps.push_back(steps_[first++]);
        continue;
      }
      const auto fill = [&](const ReferenceCall& call) {
        Sources sources{};
        sources[source] = call.inputs[0].data();
        run_steps(std::span(steps_).subspan(first, count), sources, call.outputs[0].data(), ByteTable::size);
      };
      steps.push_back({TableKernel(cpu_, input, as_tile(links_[first + count - 1].result), fill), {source}});
      first += count;
    }
    return steps;
  }

  /// Only the last step writes the output, which may be an input that the others still read.
  static void run_steps(std::span<const Step> steps, Sources& sources, void* output, Index count) {
    std::array<Tile, 2> flow;
    for (std::size_t index = 0; index < steps.size(); ++index) {
      const Step& step = steps[index];
      sources[own_scalar] = step.scalars.get();
      const MapSources operands{sources[step.operands.front()], sources[step.operands.back()]};
      void* const result = index + 1 == steps.size() ? output : flow[index % flow.size()].bytes;
      std::visit(
          [&](const auto& kernel) { kernel.engine().run_tile(operands, result, count, kernel.context()); },
          step.kernel);
      sources[previous] = result;
    }
    sources[previous] = nullptr;
  }

  static void chain_row(const MapRow& row) {
    const MapPlan& plan = *row.plan;
    Sources sources{};
    for (Index first = 0; first < row.count; first += tile_length) {
      for (int input = 0; input < plan.arity; ++input)
        sources[input] = row.input<std::byte>(input) + first * size_of(plan.inputs[input].type);
      run_steps(row.context_as<ChainKernel>().steps_, sources,
                static_cast<std::byte*>(row.output) + first * size_of(plan.output.type),
                std::min(tile_length, row.count - first));
    }
  }

  Cpu cpu_;
  /// Until the first plan, when there is a step for each.
  std::vector<Link> links_;
  std::vector<Step> steps_;
  MapEngine engine_;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

namespace weft::inline v1::detail {

template <class T>
struct Implementation<MixedChainParams, T, Cpu> {
  using Kernel = ChainKernel;
};

}  // namespace weft::inline v1::detail
