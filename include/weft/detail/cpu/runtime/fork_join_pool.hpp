#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "weft/cpu/thread_pool.hpp"
#include "weft/detail/core/buffer.hpp"
#include "weft/detail/cpu/runtime/features.hpp"

namespace weft::inline v1::detail {

/// Tells the core that this thread is spinning.
inline void spin_pause() {
#if WEFT_X86
  __builtin_ia32_pause();
#elif WEFT_NEON
  __asm__ volatile("yield");
#endif
}

/// weft's own pool. The caller is worker 0; the others spin briefly between jobs and then sleep.
///
/// Each worker starts on its own contiguous share of the indices, so that from one layer to the next it
/// meets the rows that are already in its cache, and then steals from the far end of the other shares.
/// The caller never waits for a worker that has not joined the job, so a late one costs nothing.
class ForkJoinPool final : public ThreadPool {
 public:
  explicit ForkJoinPool(int size) : shares_(size) {
    for (int worker = 1; worker < size; ++worker)
      crew_.threads.emplace_back([this, worker] { serve(worker); });
  }

  int size() const override { return static_cast<int>(shares_.size()); }

  void run(std::size_t count, Task task) override {
    const std::unique_lock owner(owner_, std::try_to_lock);
    if (!owner) {  // another caller has the workers
      for (std::size_t index = 0; index < count; ++index) task(index, 0);
      return;
    }
    for (std::size_t worker = 0; worker < shares_.size(); ++worker) {
      shares_[worker].assign(count * worker / shares_.size(), count * (worker + 1) / shares_.size());
    }
    task_ = &task;
    state_.fetch_add(next_job + open);
    if (sleepers_.load() > 0) wake();
    work(0);
    state_.fetch_sub(open);
    for (int spin = 0; (state_.load() & joined) != 0; ++spin)
      spin < patient_spins ? spin_pause() : std::this_thread::yield();
#if WEFT_EXCEPTIONS
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
#endif
  }

 private:
  /// A range of indices that its owner takes from the front, and thieves from the back.
  class alignas(cache_line) Share {
   public:
    void assign(std::uint64_t first, std::uint64_t last) {
      range_.store(last << 32 | first, std::memory_order_relaxed);
    }

    std::optional<std::size_t> take(bool from_front) {
      std::uint64_t range = range_.load(std::memory_order_relaxed);
      while (true) {
        const std::uint64_t first = range & 0xffffffff;
        const std::uint64_t last = range >> 32;
        if (first == last) return std::nullopt;
        const std::uint64_t rest = from_front ? range + 1 : (last - 1) << 32 | first;
        if (range_.compare_exchange_weak(range, rest, std::memory_order_relaxed))
          return from_front ? first : last - 1;
      }
    }

   private:
    std::atomic<std::uint64_t> range_{0};
  };

  /// Stops and joins the threads, also when starting one of them fails.
  struct Crew {
    ForkJoinPool& pool;
    std::vector<std::thread> threads{};

    ~Crew() {
      pool.state_.fetch_add(next_job + stopping);
      pool.wake();
      for (std::thread& thread : threads) thread.join();
    }
  };

  // The fields of `state_`.
  static constexpr std::uint64_t joined = 0xffff;  // how many workers are inside the job
  static constexpr std::uint64_t open = 1 << 16;   // whether more may join
  static constexpr std::uint64_t stopping = 1 << 17;
  static constexpr std::uint64_t next_job = 1 << 18;

  static constexpr int patient_spins = 4096;
  static constexpr std::chrono::microseconds spin_time{500};

  void wake() {
    const std::lock_guard lock(sleep_);
    woken_.notify_all();
  }

  std::uint64_t await_job_after(std::uint64_t job) {
    const auto arrived = [&] { return state_.load() / next_job != job; };
    const auto bedtime = std::chrono::steady_clock::now() + spin_time;
    for (int spin = 1; !arrived(); ++spin) {
      spin_pause();
      if (spin % 256 != 0 || std::chrono::steady_clock::now() < bedtime) continue;
      std::unique_lock lock(sleep_);
      ++sleepers_;
      woken_.wait(lock, arrived);
      --sleepers_;
    }
    return state_.load();
  }

  void serve(int worker) {
    for (std::uint64_t state = await_job_after(0); (state & stopping) == 0;
         state = await_job_after(state / next_job)) {
      while ((state & open) != 0 && !state_.compare_exchange_weak(state, state + 1)) {
      }
      if ((state & stopping) != 0) return;
      if ((state & open) == 0) continue;
      work(worker);
      state_.fetch_sub(1);
    }
  }

  void work(int worker) {
    for (int offset = 0; offset < size(); ++offset) {
      Share& share = shares_[(worker + offset) % size()];
      while (const auto index = share.take(offset == 0)) perform(*index, worker);
    }
  }

  void perform(std::size_t index, int worker) {
#if WEFT_EXCEPTIONS
    try {
      (*task_)(index, worker);
    } catch (...) {
      const std::lock_guard lock(sleep_);
      failure_ = std::current_exception();
    }
#else
    (*task_)(index, worker);
#endif
  }

  std::vector<Share> shares_;
  alignas(cache_line) std::atomic<std::uint64_t> state_{0};
  const Task* task_ = nullptr;
  alignas(cache_line) std::mutex owner_;
  std::atomic<int> sleepers_{0};
  std::mutex sleep_;
  std::condition_variable woken_;
  std::exception_ptr failure_;
  Crew crew_{*this};
};

}  // namespace weft::inline v1::detail
