// Times models on two cores of which one is slowed by a third: `cores_runner MODEL...`.
// Two threads that shared the work ideally would take 2 / (1 + speed) times as long as they do
// on equal cores, where `speed` is that of the slow core on the same model.

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <ctime>
#include <filesystem>
#include <vector>

#include "weft/graph.hpp"
#include "weft/graph/backends/cpu.hpp"
#include "weft/model.hpp"

namespace {

using namespace weft;

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// Slows a thread by interrupting it every few microseconds, which a layer feels as a slower core.
class Brake {
 public:
  explicit Brake(pid_t thread) {
    std::signal(SIGALRM, [](int /*signal*/) {});
    sigevent event{};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = SIGALRM;
    event._sigev_un._tid = thread;
    detail::require(timer_create(CLOCK_MONOTONIC, &event, &timer_) == 0, "cannot create a timer");
  }
  Brake(const Brake&) = delete;
  Brake& operator=(const Brake&) = delete;
  ~Brake() { timer_delete(timer_); }

  /// A period of 0 releases it.
  void apply(Seconds period) const {
    const timespec interval{0, std::chrono::duration_cast<std::chrono::nanoseconds>(period).count()};
    const itimerspec setting{interval, interval};
    timer_settime(timer_, 0, &setting, nullptr);
  }

 private:
  timer_t timer_{};
};

/// Gives each of two workers a core of its own, and returns their threads.
std::vector<pid_t> pin_workers(const Cpu& cpu) {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof allowed, &allowed);
  std::vector<int> cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &allowed)) cores.push_back(core);
  }
  detail::require(cores.size() >= 2, "found one core, expected two");
  std::vector<pid_t> threads(2);
  std::atomic<int> arrived = 0;
  cpu.pool()->run(2, [&](std::size_t /*index*/, int worker) {
    cpu_set_t own;
    CPU_ZERO(&own);
    CPU_SET(cores[worker], &own);
    sched_setaffinity(0, sizeof own, &own);
    threads[worker] = gettid();
    for (++arrived; arrived < 2;) sched_yield();  // so that neither takes the other's task
  });
  return threads;
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

/// A model that is ready to run on zeros.
class TimedModel {
 public:
  TimedModel(const std::filesystem::path& file, const Cpu& cpu)
      : network_(compile(load_model(file), {backend(cpu)})), execution_(network_) {
    for (const Port& port : network_.inputs())
      execution_.bind_input(port.name, inputs_.emplace_back(port.info));
  }

  /// The median seconds of a run, with the brake at this period. The first runs are for the borders to move.
  double time(const Brake& brake, Seconds period) {
    constexpr std::size_t least_runs = 8;
    constexpr Seconds least_time{0.02};
    brake.apply(period);
    std::vector<double> times;
    for (const auto first = Clock::now(); times.size() < least_runs || Clock::now() - first < least_time;) {
      const auto start = Clock::now();
      execution_.run();
      times.push_back(Seconds(Clock::now() - start).count());
    }
    brake.apply({});
    return median({times.begin() + std::ssize(times) / 2, times.end()});
  }

 private:
  Network network_;
  Execution execution_;
  std::vector<AnyTensor> inputs_;
};

/// The conditions take turns, and each round steers the brake toward the wanted speed.
void measure(const std::filesystem::path& file, const Cpu& pair, const Brake& caller, const Brake& worker) {
  constexpr int rounds = 12;
  constexpr double wanted_loss = 1.0 / 3;
  TimedModel alone(file, Cpu());
  TimedModel shared(file, pair);
  Seconds period{50e-6};
  std::vector<double> speeds;
  std::vector<double> equal_times;
  std::vector<double> worker_losses;
  std::vector<double> caller_losses;
  for (int round = 0; round < rounds; ++round) {
    const double speed = alone.time(caller, {}) / alone.time(caller, period);
    const double equal = shared.time(caller, {});
    const double ideal = equal * 2 / (1 + speed);
    speeds.push_back(speed);
    equal_times.push_back(equal);
    worker_losses.push_back(shared.time(worker, period) / ideal - 1);
    caller_losses.push_back(shared.time(caller, period) / ideal - 1);
    period *= std::clamp((1 - speed) / wanted_loss, 0.8, 1.25);
  }
  std::printf("| %s | %.3f | %.2f | %+.1f%% | %+.1f%% |\n", file.parent_path().filename().c_str(),
              median(equal_times) * 1e3, median(speeds), median(worker_losses) * 100,
              median(caller_losses) * 100);
}

}  // namespace

int main(int argc, char** argv) try {
  const Cpu pair({.threads = 2});
  const std::vector<pid_t> threads = pin_workers(pair);
  const Brake caller(threads[0]);
  const Brake worker(threads[1]);
  std::puts("| Model | Equal cores, ms | Slow core's speed | Loss, slow worker | Loss, slow caller |");
  std::puts("|---|--:|--:|--:|--:|");
  for (int argument = 1; argument < argc; ++argument) measure(argv[argument], pair, caller, worker);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
