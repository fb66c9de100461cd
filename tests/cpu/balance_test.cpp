// The borders between the threads' shares. Times are made up, so nothing here depends on the machine.

#include "weft/detail/cpu/runtime/balance.hpp"

#include <chrono>
#include <vector>

#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/random.hpp"
#include "weft/cpu/conv2d.hpp"
#include "weft/cpu/mean.hpp"
#include "weft/cpu/pooling2d.hpp"
#include "weft/cpu/softmax.hpp"
#include "weft/detail/cpu/runtime/fork_join_pool.hpp"

namespace weft::test::balance_test {
namespace {

using detail::Balance;
using detail::Index;

/// Reports jobs in which each worker takes so many nanoseconds for an item. With 0 it takes no part.
void teach(Balance& balance, const std::vector<int>& costs, int jobs = 200) {
  for (; jobs > 0; --jobs) {
    for (int worker = 0; const int cost : costs) {
      if (cost > 0) balance.note(worker, 10, std::chrono::nanoseconds(10 * cost));
      ++worker;
    }
    balance.learn();
  }
}

TEST_CASE("borders follow the workers' speeds") {
  Balance balance(2);
  CHECK(balance.border(1, 100) == 50);
  teach(balance, {200, 300});
  CHECK(balance.border(1, 100) == 60);
  teach(balance, {0, 300});
  CHECK(balance.border(1, 100) == 60);
  teach(balance, {300, 200});
  CHECK(balance.border(1, 100) == 40);
  teach(balance, {100, 1'000'000});
  CHECK(balance.border(1, 90) == 80);
  teach(balance, {100, 105});
  CHECK(balance.border(1, 100) == 50);
  teach(balance, {100, 1'000'000}, 1);
  CHECK(balance.border(1, 100) == 50);
}

TEST_CASE("threads visit each item once, wherever the borders are") {
  detail::ForkJoinPool pool(3, std::chrono::microseconds(0));
  detail::SharedBalance shared{Balance(3)};
  const detail::Team team{3, &pool, &shared};
  teach(shared.balance, GENERATE(std::vector{1, 9, 9}, std::vector{9, 1, 2}, std::vector{3, 3, 2}));
  for (const Index count : {2, 3, 4, 5, 11, 12, 13, 1000}) {
    std::vector<int> visits(count);
    team.share(count, 1, [&](Index first, Index last, int /*worker*/) {
      for (; first < last; ++first) ++visits[first];
    });
    CHECK(visits == std::vector<int>(count, 1));
  }
}

TEST_CASE("results do not depend on the borders") {
  const Cpu cpu({.threads = 2});
  Random random(1);
  const AnyTensor image = random.tensor({DataType::float32, {1, 61, 131, 23}});
  const AnyTensor filter = random.tensor({DataType::float32, {16, 3, 3, 23}});
  const auto check = [&](auto functor) {
    Tensor<float> first(functor.output_shape(image.shape()));
    Tensor<float> later(first.shape());
    functor(image.as<float>(), first);
    for (std::vector<int> costs : {std::vector{2, 3}, {7, 1}, {1, 4}}) {
      costs.resize(workers_of(cpu));
      teach(team_of(cpu).balance->balance, costs);
      functor(image.as<float>(), later);
      CHECK(difference(later, first).empty());
    }
  };
  check(Conv2d<float>(cpu, {.padding = Padding::same}, filter.as<float>()));
  check(Mean<float>(cpu, {.axes = {2}}));
  check(Mean<float>(cpu, {.axes = {3}}));
  check(Pooling2d<float>(cpu, {PoolingKind::average, {3, 3}}));
  check(Softmax<float>(cpu));
}

}  // namespace
}  // namespace weft::test::balance_test
