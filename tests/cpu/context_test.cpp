#include "weft/cpu/context.hpp"
#include "weft/detail/cpu/runtime/parallel_for.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/random.hpp"

namespace weft::test::context_test {
namespace {

using detail::Index;

TEST_CASE("a context takes the best instruction set, unless it is capped") {
  CHECK(Cpu().isa() == available_isas().back());
  CHECK(Cpu().threads() == 1);
  for (const Isa isa : available_isas()) CHECK(Cpu({.max_isa = isa}).isa() == isa);
  CHECK_THROWS_WITH(Cpu({.max_isa = WEFT_X86 ? Isa::neon : Isa::avx2}), mentions("max_isa"));
  CHECK_THROWS_WITH(Cpu({.threads = 0}), mentions("threads is 0"));
  CHECK_THROWS_WITH(Cpu({.spin_time = std::chrono::microseconds(-1)}), mentions("spin_time is -1"));
}

TEST_CASE("threads visit each item once, and no two share a worker") {
  using Time = std::chrono::microseconds;
  const Cpu cpu({.threads = 3, .spin_time = GENERATE(Time(0), Time(500), Time::max())});
  for (const Index count : {0, 1, 2, 3, 11, 12, 13, 1000}) {
    std::vector<int> visits(count);
    std::array<std::atomic<bool>, 3> busy{};
    std::atomic<bool> collided = false;
    detail::parallel_for(cpu, count, 1, [&](Index first, Index last, int worker) {
      if (busy.at(worker).exchange(true)) collided = true;
      for (; first < last; ++first) ++visits[first];
      busy.at(worker) = false;
    });
    CHECK(visits == std::vector<int>(count, 1));
    CHECK_FALSE(collided);
  }
}

TEST_CASE("a pool passes on a task's exception, and works afterwards") {
  const Cpu cpu({.threads = 3});
  CHECK_THROWS_WITH(cpu.pool()->run(12,
                                    [](std::size_t index, int /*worker*/) {
                                      if (index == 11) throw std::runtime_error("last task");
                                    }),
                    "last task");
  std::atomic<std::size_t> sum = 0;
  cpu.pool()->run(12, [&](std::size_t index, int /*worker*/) { sum += index; });
  CHECK(sum == 66);
}

TEST_CASE("work goes to a pool of the user's") {
  struct BackwardPool final : ThreadPool {
    int size() const override { return 2; }
    void run(std::size_t count, Task task) override {
      while (count > 0) task(--count, 1);
    }
  };
  const Cpu cpu({.pool = std::make_shared<BackwardPool>()});
  std::vector<Index> firsts;
  detail::parallel_for(cpu, 4, 1,
                       [&](Index first, Index /*last*/, int /*worker*/) { firsts.push_back(first); });
  CHECK(cpu.threads() == 2);
  CHECK(firsts == std::vector<Index>{3, 2, 1, 0});
}

TEST_CASE("the default allocator's blocks are aligned and apart, whichever are freed first") {
  const Cpu cpu;
  std::vector<detail::Buffer> blocks;
  const auto add = [&](std::size_t bytes) {
    blocks.emplace_back(bytes, cpu.allocator());
    std::fill_n(blocks.back().data(), bytes, static_cast<std::byte>(blocks.size()));
  };
  for (int round = 0; round < 2; ++round) {
    for (const std::size_t bytes : {100, 20'001, 1'500'000, 900'001, 7'000'000, 9'000'000, 16'384})
      add(bytes);
    for (std::size_t index = 1; index < blocks.size(); index += 2) blocks[index] = {};
  }
  for (std::size_t number = 1; const detail::Buffer& block : blocks) {
    CHECK(reinterpret_cast<std::uintptr_t>(block.data()) % detail::cache_line == 0);
    CHECK(std::count(block.data(), block.data() + block.size(), static_cast<std::byte>(number++)) ==
          static_cast<Index>(block.size()));
  }
}

TEST_CASE("the default allocator fills gaps again without touching the blocks around them") {
  const Cpu cpu;
  Random random(1);
  std::vector<detail::Buffer> blocks(40);
  for (int turn = 0; turn < 400; ++turn) {
    const int index = random.integer(0, 39);
    detail::Buffer& block = blocks[index];
    const std::string_view content(block.as<char>(), block.size());
    REQUIRE((content == std::string(block.size(), static_cast<char>(index + 1))));
    block = detail::Buffer(random.integer(0, random.pick({40'000, 40'000, 2'000'000})), cpu.allocator());
    std::fill_n(block.as<char>(), block.size(), static_cast<char>(index + 1));
  }
}

}  // namespace
}  // namespace weft::test::context_test
