#pragma once

#include <array>
#include <cstdint>
#include <type_traits>

#include "weft/detail/families/recurrent/definition.hpp"
#include "weft/detail/operator/functor.hpp"
#include "weft/detail/operator/state_tensor.hpp"
#include "weft/ops/recurrent/weights.hpp"

namespace weft::inline v1 {
namespace detail {

template <class Params, class T, class Context>
class LstmFunctor;

}  // namespace detail

/// What an LSTM carries from step to step, in the backend's memory. It is a value: copy it to save it, and
/// assign it to restore it. A functor's `make_state` gives one.
template <class T, class Context = Cpu>
class LstmState {
 public:
  /// The type of the cell state: `T` for floats, and otherwise `int16_t`.
  using Cell = std::conditional_t<std::is_integral_v<T>, std::int16_t, T>;

  /// The last output, [B, P].
  auto output() { return output_.view().template as<T>(); }
  auto output() const { return output_.view().template as<T>(); }

  /// The cell state, [B, U].
  auto cell() { return cell_.view().template as<Cell>(); }
  auto cell() const { return cell_.view().template as<Cell>(); }

  /// Sets every value to real 0, as at the start of a stream.
  void reset() {
    output_.reset();
    cell_.reset();
  }

 private:
  template <class, class, class>
  friend class detail::LstmFunctor;

  LstmState(const Context& context, const std::array<TensorInfo, 2>& infos)
      : output_(context, infos[0]), cell_(context, infos[1]) {}

  detail::StateTensor<Context> output_;
  detail::StateTensor<Context> cell_;
};

namespace detail {

/// `lstm(input, state, output)`, made from `LstmWeights`.
template <class Params, class T, class Context>
class LstmFunctor : public Functor<Params, T, Context> {
  template <class U>
  using View = typename Context::template View<U>;

 public:
  using State = LstmState<T, Context>;

  /// Validates and packs. The caller may then free the weights.
  WEFT_INLINE LstmFunctor(const Context& context, const Params& params, const LstmWeights& weights)
      : LstmFunctor(context, params, lstm::weight_list(weights)) {}

  /// The state at the start of `batch` streams.
  State make_state(std::int64_t batch = 1, const LstmStateQuantization& quantization = {}) const {
    Definition<Params>::require(batch >= 0, "the batch is ", batch, ", expected at least 0");
    return {this->erased().context(), lstm::state_infos(cell_, data_type_of<T>, batch, quantization)};
  }

  /// The shape of the output for an input of this shape.
  Shape output_shape(const Shape& input) const {
    const lstm::Sequence sequence(Definition<Params>::options(this->params()).form, input);
    const auto state = lstm::state_infos(cell_, data_type_of<T>, sequence.batch, {});
    return this->erased().output_shape(std::array{TensorInfo{data_type_of<T>, input}, state[0], state[1]});
  }

  /// Plans ahead of the first call, for tensors with these `info()`s.
  void prepare(const TensorInfo& input, const State& state, const TensorInfo& output) {
    const auto with_state = [&](const TensorInfo& first) {
      return std::array{first, state.output_.view().info(), state.cell_.view().info()};
    };
    this->erased().prepare(with_state(input), with_state(output));
  }

  /// Plans ahead of the first call, for tensors like these. Their elements are not touched.
  void prepare(const View<const T>& input, const State& state, const View<T>& output) {
    prepare(input.info(), state, output.info());
  }

  /// Writes the output, and advances the state.
  void operator()(const View<const T>& input, State& state, const View<T>& output) {
    const std::array<OutputOf<Context>, lstm::port_count> outputs{output, state.output_.view(),
                                                                  state.cell_.view()};
    this->erased()(std::array<InputOf<Context>, lstm::port_count>{input, outputs[lstm::output_state],
                                                                  outputs[lstm::cell_state]},
                   outputs);
  }

 private:
  WEFT_INLINE LstmFunctor(const Context& context, const Params& params, Weights weights)
      : Functor<Params, T, Context>(context, params, weights), cell_(lstm::infos_of(weights)) {}

  lstm::Cell cell_;
};

}  // namespace detail
}  // namespace weft::inline v1
