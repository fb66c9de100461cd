#include "ops/recurrent_cases.hpp"
#include "support/catch.hpp"
#include "weft/graph.hpp"
#include "weft/graph/backends/cpu.hpp"
#include "weft/graph/backends/opencl.hpp"
#include "weft/graph/backends/reference.hpp"

namespace weft::test::recurrent_test {
namespace {

using SequenceParams = UnidirectionalSequenceLstmParams;

std::vector<std::shared_ptr<const Backend>> every_backend() {
  return {backend(Reference{}), backend(Cpu()), backend(gpu())};
}

template <class T>
void check_state(const std::shared_ptr<const Backend>& backend, bool time_major) {
  Random random(1);
  const LstmCase cell = LstmCase{data_type_of<T>}.with_variant(18, 5);
  const LstmWeights weights = random_weights(random, cell);
  const SequenceParams params{.time_major = time_major};
  const LstmStateQuantization quantization{.output = random.quantization(cell.type, 1)};
  const Quantization input_quantization = random.quantization(cell.type);
  const auto shape = [&](int batch) {
    return time_major ? Shape{3, batch, cell.inputs} : Shape{batch, 3, cell.inputs};
  };

  Graph graph;
  graph.output("y", add_lstm(graph, "lstm", params, graph.input<T>("x", shape(1), input_quantization),
                             weights, quantization));
  Execution execution(compile(graph, {backend}));
  UnidirectionalSequenceLstm<T, Reference> direct({}, params, weights);

  for (const int batch : {1, 4}) {
    const AnyTensor x = random.tensor({cell.type, shape(batch), input_quantization});
    auto state = direct.make_state(batch, quantization);
    Tensor<T> y(direct.output_shape(x.shape()), quantization.output);
    const auto run_both = [&] {
      execution.run();
      direct(x.as<T>(), state, y);
      check_same(execution.output("y"), y, same_bytes_if_integer(y.info()));
    };
    execution.bind_input("x", x);
    run_both();
    const auto saved = state;
    const AnyTensor output = execution.state("lstm/output_state");
    const AnyTensor cells = execution.state("lstm/cell_state");
    run_both();

    execution.reset_state();
    state.reset();
    run_both();
    run_both();

    execution.set_state("lstm/output_state", output);
    execution.set_state("lstm/cell_state", cells);
    state = saved;
    run_both();
  }
}

TEST_CASE("an LSTM's state lasts from run to run, follows the batch, and can be reset and restored") {
  for (const auto& backend : every_backend()) {
    check_state<float>(backend, false);
    check_state<std::int8_t>(backend, true);
  }
}

TEST_CASE("an LSTM that is refused leaves the graph as it was") {
  Random random(2);
  Graph graph;
  const Value x = graph.input<float>("x", {1, 6});
  CHECK_THROWS_WITH(add_lstm(graph, "lstm", LstmParams{}, x, random_weights(random, {})),
                    mentions("expected rows of 5"));
  CHECK(graph.id_limit() == 1);
}

}  // namespace
}  // namespace weft::test::recurrent_test
