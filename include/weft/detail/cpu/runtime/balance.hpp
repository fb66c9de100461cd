#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <mutex>
#include <utility>
#include <vector>

#include "weft/detail/core/buffer.hpp"
#include "weft/detail/core/integer_math.hpp"
#include "weft/detail/core/mutex.hpp"

namespace weft::inline v1::detail {

/// Places the borders between the workers' shares of a job, so that workers on unequal cores finish together.
///
/// Stealing alone cannot do that: it moves whole ranges, of which a small layer has one for each worker, and
/// takes rows from the cache that holds them. So now and then a job is timed, and each worker's speed takes
/// one small step toward what it showed. Steps of a fixed size settle on the median, which neither an
/// interrupt nor a layer with unequal items can move far.
class Balance {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Balance(int workers) : efforts_(workers), speeds_(workers, 1), borders_(workers + 1) {
    place_borders();
  }

  /// The first of `count` items that belongs to a worker. For the one after the last, it is `count`.
  Index border(int worker, Index count) const {
    return static_cast<Index>(borders_[worker] * static_cast<double>(count) + half_an_item);
  }

  /// Whether the next job should be timed. One of few items is not, since its last is often a short one.
  bool wants_timing(Index count) {
    if (count < least_timed_items * std::ssize(speeds_)) return false;
    jobs_ = (jobs_ + 1) % jobs_per_timing;
    return jobs_ == 0 || is_far_off_;
  }

  /// Workers may call this at once, each for itself.
  void note(int worker, Index items, Clock::duration time) {
    efforts_[worker].items += items;
    efforts_[worker].time += time;
  }

  /// Follows a timed job. A worker that took no part in it keeps its speed.
  void learn() {
    double rates = 0;
    double speeds = 0;
    for (std::size_t worker = 0; worker < speeds_.size(); ++worker) {
      rates += efforts_[worker].rate();
      speeds += efforts_[worker].rate() > 0 ? speeds_[worker] : 0;
    }
    is_far_off_ = false;
    for (std::size_t worker = 0; worker < speeds_.size(); ++worker) {
      const double rate = std::exchange(efforts_[worker], {}).rate();
      if (rate == 0) continue;
      double& speed = speeds_[worker];
      const double shown = rate / rates * speeds;
      is_far_off_ = is_far_off_ || shown > speed * far_off;
      speed = std::clamp(shown, speed / step, speed * step);
    }
    const double fastest = *std::max_element(speeds_.begin(), speeds_.end());
    for (double& speed : speeds_) speed = std::max(speed / fastest, slowest);
    place_borders();
  }

 private:
  static constexpr double half_an_item = 0.5;
  static constexpr Index least_timed_items = 4;
  /// A prime, so that the timed jobs are seldom the same layers in each run.
  static constexpr int jobs_per_timing = 7;
  static constexpr double step = 1.02;
  /// After a job that shows a worker this much faster than was thought, the very next is timed too. So the
  /// borders soon follow a thread that has moved to another core.
  static constexpr double far_off = 1.1;
  /// A worker keeps enough of a share to show that it has become faster.
  static constexpr double slowest = 0.125;
  /// Speeds above this count as equal, so that noise does not move rows between equal cores.
  static constexpr double nearly_fastest = 0.9;

  /// What a worker has done in the timed job.
  struct alignas(cache_line) Effort {
    Index items = 0;
    Clock::duration time{};

    double rate() const {
      return time.count() > 0 ? static_cast<double>(items) / static_cast<double>(time.count()) : 0;
    }
  };

  void place_borders() {
    for (std::size_t worker = 0; worker < speeds_.size(); ++worker)
      borders_[worker + 1] = borders_[worker] + (speeds_[worker] > nearly_fastest ? 1 : speeds_[worker]);
    const double total = borders_.back();
    for (double& border : borders_) border /= total;
  }

  std::vector<Effort> efforts_;
  /// As fractions of the fastest.
  std::vector<double> speeds_;
  /// As fractions of a job.
  std::vector<double> borders_;
  /// It changes with each job, so it has a line that the workers do not read.
  alignas(cache_line) int jobs_ = 0;
  bool is_far_off_ = false;
};

/// One caller at a time has the balance, so the borders stand still during its job.
struct SharedBalance {
  Balance balance;
  Mutex owner{};
};

}  // namespace weft::inline v1::detail
