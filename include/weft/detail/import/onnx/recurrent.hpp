#pragma once

// RNN, GRU and LSTM. The usual forms run on weft's kernels, and the rest as a loop over the steps.

#include <array>
#include <cstddef>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "weft/detail/families/recurrent/layout.hpp"
#include "weft/detail/import/onnx/elementwise.hpp"
#include "weft/detail/import/onnx/loop.hpp"
#include "weft/detail/import/onnx/node.hpp"

namespace weft::inline v1::detail::onnx {

/// One direction of a recurrent node. Its sequences are [steps, batch, *].
class Direction {
 public:
  enum Slot : int { x_slot, w_slot, r_slot, bias_slot, lengths_slot, first_state_slot, peephole_slot = 7 };

  /// `functions` are the default activations.
  Direction(const Node& node, const Term& x, int index, bool reverses,
            std::span<const std::string_view> functions)
      : node(node), x(x), index_(index), reverses_(reverses), function_count_(std::ssize(functions)) {
    require_rank(node[w_slot], 3, 3);
    require_rank(node[r_slot], 3, 3);
    const Index found = node.integer("hidden_size", static_cast<int>(node[r_slot].shape()[2]));
    require(found > 0 && found <= to_the_end / 8, "hidden_size is ", found);
    units = static_cast<int>(found);
    read_functions(functions);
  }

  const Node& node;
  Term x;
  int units = 0;

  /// This direction's part of an input that has one for each.
  Term own(int slot) const { return node.has(slot) ? pick(node[slot], 0, index_) : Term{}; }

  /// So many stretches of `units` along an axis.
  Term part(const Term& stacked, int first, int count = 1, int axis = 0) const {
    return slice(stacked, {axis, first * units, (first + count) * units});
  }

  /// The input's bias, and then the state's.
  std::array<Term, 2> biases(int gates) const {
    const Term all = node.has(bias_slot) ? own(bias_slot)
                                         : filled(node.site().list({Index{2} * gates * units}), 0, x.type());
    return {part(all, 0, gates), part(all, gates, gates)};
  }

  Term first_state(int which) const {
    const int slot = first_state_slot + which;
    if (node.has(slot)) return pick(node[slot], node.flag("layout") ? 1 : 0, index_);
    return filled(concat({reshape(extent(x, 1), {1}), node.site().list({units})}, 0), 0, x.type());
  }

  bool suits_kernels() const {
    return has_default_functions_ && node.attribute("clip") == nullptr && !node.has(lengths_slot);
  }

  Term activate(int function, const Term& sums, bool is_clipped = true) const {
    const NamedActivation& named = functions_[function];
    const float clip = node.real("clip", 0);
    return named.apply(is_clipped && clip > 0 ? clamp(sums, -clip, clip) : sums, named.alpha, named.beta);
  }

  /// Adds a kernel's layer, which reads the sequence and then `others`, and gives a sequence and its states.
  Terms by_kernel(Operation operation, int states, const Terms& others) const {
    const Shape shape = x.shape();
    std::vector<TensorInfo> hints(1 + states, {x.type(), {shape[1], units}});
    hints[0].shape = {shape[0], shape[1], units};
    Terms results = node.site().add(std::move(operation), Terms(in_order(x)).then(others), {}, hints);
    results[0] = in_order(results[0]);
    return results;
  }

  /// It is given the input's share of the gates, the states and the weights, and returns the next states.
  using Cell = FunctionRef<Terms(const Term& sums, const Terms& states, const Terms& weights)>;

  /// An item whose sequence has ended keeps its states, and gives zeros.
  Terms by_loop(const Term& bias, const Terms& states, const Terms& weights, Cell cell) const {
    const Term sums = x.apply(FullyConnectedParams{.keep_dims = true}, {own(w_slot), bias});
    const Term lengths =
        node.has(lengths_slot) ? along_axis(cast(node[lengths_slot], DataType::int64), 0, 2) : Term{};
    const Loop loop{.limit = extent(x, 0), .carried = states, .captured = Terms{sums, lengths}.then(weights)};
    const Terms results =
        loop.add(node.scope().import(), node.site(), [&](const Terms& state, const Terms& captured) {
          const Term step = reverses_ ? extent(captured[0], 0) - 1 - state[0] : state[0];
          Terms next = cell(gather(captured[0], step), state.from(2), captured.from(2));
          if (!lengths) return Terms(state[1]).then(next).then(next[0]);
          const Term goes_on = step < captured[1];
          const Term output = select(goes_on, next[0], 0);
          for (std::size_t index = 0; index < next.size(); ++index)
            next[index] = select(goes_on, next[index], state[2 + index]);
          return Terms(state[1]).then(next).then(output);
        });
    Terms ordered = Terms(in_order(results.back())).then(results);
    ordered.pop_back();
    return ordered;
  }

 private:
  Term in_order(const Term& sequence) const { return reverses_ ? flip(sequence, 0) : sequence; }

  /// The lists of alphas and betas have entries only for the functions that take them.
  void read_functions(std::span<const std::string_view> defaults) {
    const Attribute* const given = node.attribute("activations");
    require(given == nullptr || std::ssize(given->words) >= (index_ + 1) * function_count_,
            "activations has too few entries");
    std::array<std::size_t, 2> taken{};
    const auto take = [&](std::size_t which, std::string_view name, float& value) {
      const Attribute* const list = node.attribute(name);
      if (list != nullptr && taken[which] < list->reals.size()) value = list->reals[taken[which]++];
    };
    for (Index position = 0; position < (index_ + 1) * function_count_; ++position) {
      const std::string_view usual = defaults[position % function_count_];
      NamedActivation function = find_activation(given != nullptr ? given->words[position] : usual);
      if (function.parameters > 0) take(0, "activation_alpha", function.alpha);
      if (function.parameters > 1) take(1, "activation_beta", function.beta);
      if (position < index_ * function_count_) continue;
      functions_.push_back(function);
      has_default_functions_ = has_default_functions_ && function.name == usual;
    }
  }

  int index_;
  bool reverses_;
  Index function_count_;
  std::vector<NamedActivation> functions_;
  bool has_default_functions_ = true;
};

inline Term recall(const Term& state, const Term& weights, const Term& bias = {}) {
  return state.apply(FullyConnectedParams{.keep_dims = true}, {weights, bias});
}

inline Terms run_rnn(const Direction& rnn) {
  const auto [input_bias, state_bias] = rnn.biases(1);
  return rnn.by_loop(input_bias + state_bias, rnn.first_state(0), rnn.own(Direction::r_slot),
                     [&](const Term& sums, const Terms& states, const Terms& weights) -> Terms {
                       return rnn.activate(0, sums + recall(states[0], weights[0]));
                     });
}

inline Terms run_gru(const Direction& gru) {
  enum Gate : int { update, reset, candidate, count };
  const bool resets_after = gru.node.flag("linear_before_reset");
  const auto [input_bias, state_bias] = gru.biases(count);
  const Term recurrent = gru.own(Direction::r_slot);
  if (gru.suits_kernels()) {
    Terms operands = gru.first_state(0);
    for (const Term& stacked : {gru.own(Direction::w_slot), recurrent, input_bias, state_bias})
      operands.push_back(
          concat({gru.part(stacked, reset), gru.part(stacked, update), gru.part(stacked, candidate)}, 0));
    return gru.by_kernel(GruParams{.time_major = true, .reset_after = resets_after}, 1, operands);
  }
  return gru.by_loop(input_bias, gru.first_state(0), {recurrent, state_bias},
                     [&](const Term& sums, const Terms& states, const Terms& weights) -> Terms {
                       const auto of_state = [&](Gate gate, const Term& state) {
                         return recall(state, gru.part(weights[0], gate), gru.part(weights[1], gate));
                       };
                       const auto open = [&](Gate gate) {
                         return gru.activate(0, gru.part(sums, gate, 1, 1) + of_state(gate, states[0]));
                       };
                       const Term recalled = resets_after ? open(reset) * of_state(candidate, states[0])
                                                          : of_state(candidate, open(reset) * states[0]);
                       const Term kept = open(update);
                       return kept * states[0] +
                              (1 - kept) * gru.activate(1, gru.part(sums, candidate, 1, 1) + recalled);
                     });
}

inline Terms run_lstm(const Direction& cell) {
  enum Gate : int { input, output, forget, candidate, count };
  const auto [input_bias, state_bias] = cell.biases(count);
  const Term bias = input_bias + state_bias;
  const Term recurrent = cell.own(Direction::r_slot);
  const Term peepholes = cell.own(Direction::peephole_slot);
  const Terms first_states{cell.first_state(0), cell.first_state(1)};
  const bool is_coupled = cell.node.flag("input_forget");
  if (cell.suits_kernels() && !is_coupled) {
    constexpr std::array in_file{input, forget, candidate, output};
    const Term input_weights = cell.own(Direction::w_slot);
    Terms weights;
    weights.resize(lstm::weight_count);
    for (const lstm::Gate gate : lstm::all_gates) {
      weights[lstm::input_weights[gate]] = cell.part(input_weights, in_file[gate]);
      weights[lstm::recurrent_weights[gate]] = cell.part(recurrent, in_file[gate]);
      weights[lstm::gate_bias[gate]] = cell.part(bias, in_file[gate]);
      if (peepholes && gate != lstm::cell_gate)
        weights[lstm::peephole_weights[gate]] = cell.part(peepholes, in_file[gate]);
    }
    return cell.by_kernel(UnidirectionalSequenceLstmParams{.time_major = true}, 2,
                          first_states.then(weights));
  }
  return cell.by_loop(
      bias, first_states, {recurrent, peepholes},
      [&](const Term& sums, const Terms& states, const Terms& weights) -> Terms {
        const Term all = sums + recall(states[0], weights[0]);
        const auto open = [&](Gate gate, const Term& memory) {
          const Term own = cell.part(all, gate, 1, 1);
          return cell.activate(0, weights[1] ? own + cell.part(weights[1], gate) * memory : own);
        };
        const Term admitted = open(input, states[1]);
        const Term kept = is_coupled ? 1 - admitted : open(forget, states[1]);
        const Term memory = kept * states[1] + admitted * cell.activate(1, cell.part(all, candidate, 1, 1));
        return {open(output, memory) * cell.activate(2, memory, false), memory};
      });
}

/// Runs each direction, and stacks their sequences and their last states.
inline Terms run_directions(const Node& node, Terms (*run)(const Direction&),
                            std::initializer_list<std::string_view> functions) {
  enum Way { forward, reverse, bidirectional };
  const Way way = node.choice<Way>("direction", {"forward", "reverse", "bidirectional"});
  const bool is_batch_major = node.flag("layout");
  require_rank(node[0], 3, 3);
  const Term x = is_batch_major ? transpose(node[0], {1, 0, 2}) : node[0];
  Terms results = run(Direction(node, x, 0, way == reverse, functions));
  const Terms backward = way == bidirectional ? run(Direction(node, x, 1, true, functions)) : Terms{};
  for (std::size_t index = 0; index < results.size(); ++index) {
    const int axis = index == 0 ? 1 : 0;
    Term& result = results[index];
    result = backward.empty() ? unsqueeze(result, std::vector{axis})
                              : result.apply(StackParams{axis}, backward[index]);
    if (is_batch_major) result = move_axis(result, -2, 0);
  }
  return results;
}

inline Terms convert_rnn(const Node& node) { return run_directions(node, run_rnn, {"Tanh"}); }
inline Terms convert_gru(const Node& node) { return run_directions(node, run_gru, {"Sigmoid", "Tanh"}); }
inline Terms convert_lstm(const Node& node) {
  return run_directions(node, run_lstm, {"Sigmoid", "Tanh", "Tanh"});
}

inline constexpr auto recurrent_converters = std::to_array<Converter>({
    {"GRU", convert_gru,
     "activation_alpha activation_beta activations clip direction hidden_size layout linear_before_reset",
     Domain::wide},
    {"LSTM", convert_lstm,
     "activation_alpha activation_beta activations clip direction hidden_size input_forget layout",
     Domain::wide},
    {"RNN", convert_rnn, "activation_alpha activation_beta activations clip direction hidden_size layout",
     Domain::wide},
});

}  // namespace weft::inline v1::detail::onnx
