// The CPU backend among the system's processes, cores, quotas and pages.

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <filesystem>
#include <optional>
#include <thread>
#include <vector>

#include "support/catch.hpp"
#include "support/temporary_folder.hpp"
#include "weft/core/file.hpp"
#include "weft/cpu/available_threads.hpp"
#include "weft/detail/cpu/runtime/cgroup.hpp"
#include "weft/detail/cpu/runtime/fast_cores.hpp"
#include "weft/detail/cpu/runtime/parallel_for.hpp"

namespace weft::test::system_test {
namespace {

using detail::Index;
using namespace std::chrono_literals;

bool visits_every_item(const Cpu& cpu) {
  constexpr Index count = 100;
  std::atomic<Index> visited = 0;
  detail::parallel_for(cpu, count, 1,
                       [&](Index first, Index last, int /*worker*/) { visited += last - first; });
  cpu.pool()->run(count, [&](std::size_t /*index*/, int /*worker*/) { ++visited; });
  return visited == 2 * count;
}

TEST_CASE("a forked child can use and destroy a threaded context, whether its workers spun or slept") {
  std::optional<Cpu> cpu(CpuOptions{.threads = 4, .spin_time = GENERATE(0s, 1s)});
  REQUIRE(visits_every_item(*cpu));
  std::this_thread::sleep_for(20ms);
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    alarm(60);  // so that a hang is a failure
    const bool works = visits_every_item(*cpu);
    cpu.reset();
    _exit(works ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
  CHECK(visits_every_item(*cpu));
}

TEST_CASE("a thread that cannot start is a ResourceError") {
  pthread_attr_t usual;
  pthread_attr_t impossible;
  pthread_getattr_default_np(&usual);
  pthread_attr_init(&impossible);
  pthread_attr_setstacksize(&impossible, std::size_t{1} << 60);
  pthread_setattr_default_np(&impossible);
  CHECK_THROWS_AS(Cpu({.threads = 3}), ResourceError);
  CHECK_THROWS_WITH(Cpu({.threads = 3}), mentions("cannot start thread 2 of 3"));
  pthread_setattr_default_np(&usual);
  CHECK(visits_every_item(Cpu({.threads = 3})));
}

TEST_CASE("the affinity mask bounds the available threads, and those for which kernels plan") {
  cpu_set_t all;
  cpu_set_t one;
  REQUIRE(sched_getaffinity(0, sizeof all, &all) == 0);
  const int cores = CPU_COUNT(&all);
  CHECK((available_threads() >= 1 && available_threads() <= cores));
  const Cpu crowded({.threads = cores + 2});
  CHECK(crowded.threads() == cores + 2);
  CHECK(crowded.pool()->size() == cores + 2);
  CHECK(workers_of(crowded) == cores);
  CHECK(visits_every_item(crowded));

  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
  CHECK(available_threads() == 1);
  CHECK(visits_every_item(Cpu({.threads = 2})));
  sched_setaffinity(0, sizeof all, &all);
}

TEST_CASE("a cgroup's quota is the least of its own and its ancestors', rounded up") {
  const TemporaryFolder mounts;
  const auto write = [&](const std::string& file, const std::string& content) {
    std::filesystem::create_directories((mounts.path() / file).parent_path());
    detail::write_file(mounts.path() / file, content);
  };
  const auto quota = [&](std::string_view membership) {
    return detail::cgroup_quota(membership, mounts.path());
  };
  write("pod/cpu.max", "250000 100000\n");
  write("pod/free/cpu.max", "max 100000\n");
  write("pod/small/cpu.max", "5000 100000\n");
  CHECK(quota("0::/pod/free\n") == 3);
  CHECK(quota("0::/pod/small\n") == 1);
  CHECK(quota("0::/\n") == detail::no_quota);
  CHECK(quota("") == detail::no_quota);

  write("cpu,cpuacct/cpu.cfs_period_us", "50000\n");
  write("cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  constexpr std::string_view container = "5:memory:/docker/a\n3:cpu,cpuacct:/docker/a\n0::/\n";
  CHECK(quota(container) == detail::no_quota);
  write("cpu,cpuacct/cpu.cfs_quota_us", "200000\n");
  CHECK(quota(container) == 4);
}

TEST_CASE("workers keep to the fastest kinds of core that have room for them") {
  using Cores = std::vector<int>;
  const TemporaryFolder folder;
  for (int core = 0; const int capacity : {160, 160, 160, 160, 498, 498, 1000, 1024}) {
    const std::filesystem::path place = folder.path() / detail::text("cpu", core++);
    std::filesystem::create_directory(place);
    detail::write_file(place / "cpu_capacity", detail::text(capacity, '\n'));
  }
  const auto fast = [&](const Cores& allowed, int threads) {
    return detail::fast_cores(folder.path(), allowed, threads);
  };
  const Cores all{0, 1, 2, 3, 4, 5, 6, 7};
  CHECK(fast(all, 1) == Cores{6, 7});
  CHECK(fast(all, 2) == Cores{6, 7});
  CHECK(fast(all, 3) == Cores{4, 5, 6, 7});
  CHECK(fast({0, 1, 4, 5}, 2) == Cores{4, 5});
  CHECK(fast(all, 5).empty());
  CHECK(fast(all, 9).empty());
  CHECK(fast({0, 1, 2}, 2).empty());
  CHECK(fast({0, 6, 7, 8}, 2).empty());

  std::thread([] {
    const int here = sched_getcpu();
    detail::keep_to_cores({here});
    CHECK((available_threads() == 1 && sched_getcpu() == here));
  }).join();
}

/// The bytes of some memory that are in RAM, counted in whole pages.
std::size_t resident_bytes(std::byte* memory, std::size_t bytes) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  std::vector<unsigned char> pages(bytes / page);
  REQUIRE(mincore(memory - reinterpret_cast<std::uintptr_t>(memory) % page, pages.size() * page,
                  pages.data()) == 0);
  return page *
         std::count_if(pages.begin(), pages.end(), [](unsigned char state) { return (state & 1) != 0; });
}

TEST_CASE("a small block keeps neither the pages nor the place of a large one beside it") {
  constexpr std::size_t large = 7 << 20;
  constexpr std::size_t small = 20'001;
  const Cpu cpu;
  detail::Buffer scratch(large, cpu.allocator());
  const detail::Buffer kept(small, cpu.allocator());
  std::byte* const place = scratch.data();
  std::fill_n(place, large, std::byte{1});
  std::fill_n(kept.data(), small, std::byte{2});
  scratch = {};
  CHECK(resident_bytes(place, large) == 0);
  CHECK(std::count(kept.data(), kept.data() + small, std::byte{2}) == Index{small});
  CHECK(detail::Buffer(large, cpu.allocator()).data() == place);
}

}  // namespace
}  // namespace weft::test::system_test
