#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <cstring>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "weft/cpu/thread_pool.hpp"
#include "weft/detail/core/buffer.hpp"
#include "weft/detail/cpu/runtime/fast_cores.hpp"
#include "weft/detail/cpu/runtime/system_threads.hpp"

namespace weft::inline v1::detail {

/// weft's own pool. The caller is worker 0; the others spin between jobs for a time, and then sleep. While
/// they spin they offer their cores to any thread that has work, in this process or another.
///
/// Each worker starts on its own contiguous share of the indices, so that from one layer to the next it
/// meets the rows that are already in its cache, and then steals from the far end of the other shares.
/// The caller never waits for a worker that has not joined the job, so a late one costs nothing.
///
/// A forked child has none of the workers, so there the caller does everything.
class ForkJoinPool final : public ThreadPool {
 public:
  WEFT_COLD ForkJoinPool(int size, std::chrono::microseconds spin_time)
      : spin_time_(spin_time), cores_(fast_cores(size)), shares_(size) {
    for (int worker = 1; worker < size; ++worker) crew_.start(worker);
  }

  int size() const override { return static_cast<int>(shares_.size()); }

  void run(std::size_t count, Task task) override {
    std::unique_lock owner(owner_, std::defer_lock);
    if (is_forked() || !owner.try_lock()) {  // there are no workers, or another caller has them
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

  /// The threads. It stops and joins them, also when one of them fails to start.
  class Crew {
   public:
    explicit Crew(ForkJoinPool& pool) : pool_(pool), members_(pool.shares_.size()) {}
    Crew(const Crew&) = delete;
    Crew& operator=(const Crew&) = delete;

    WEFT_COLD ~Crew() {
      if (pool_.is_forked()) {
        // The parent's workers may have held the mutex or waited on the condition, and would never let go.
        std::construct_at(&pool_.sleep_);
        std::construct_at(&pool_.woken_);
        return;
      }
      pool_.state_.fetch_add(next_job + stopping);
      pool_.wake();
      for (int worker = 1; worker <= last_started_; ++worker) members_[worker].thread.join();
    }

    void start(int worker) {
      Member& member = members_[worker];
      member.pool = &pool_;
      member.worker = worker;
      const int error = member.thread.start(&Member::serve, &member);
      if (error != 0)
        fail<ResourceError>("Cpu: cannot start thread ", worker + 1, " of ", pool_.size(), ": ",
                            std::string_view(std::strerror(error)));
      last_started_ = worker;
    }

   private:
    struct Member {
      ForkJoinPool* pool = nullptr;
      int worker = 0;
      SystemThread thread;

      static void* serve(void* erased) {
        const Member& member = *static_cast<Member*>(erased);
        member.pool->serve(member.worker);
        return nullptr;
      }
    };

    ForkJoinPool& pool_;
    std::vector<Member> members_;
    int last_started_ = 0;
  };

  // The fields of `state_`.
  static constexpr std::uint64_t joined = 0xffff;  // how many workers are inside the job
  static constexpr std::uint64_t open = 1 << 16;   // whether more may join
  static constexpr std::uint64_t stopping = 1 << 17;
  static constexpr std::uint64_t next_job = 1 << 18;

  /// Before a thread yields its core. The caller is the more patient, since the run stops while it is away.
  static constexpr int patient_spins = 4096;
  static constexpr int idle_spins = 256;

  bool is_forked() const { return fork_depth() != fork_depth_; }

  void wake() {
    const std::lock_guard lock(sleep_);
    woken_.notify_all();
  }

  std::uint64_t await_job_after(std::uint64_t job) {
    using Clock = std::chrono::steady_clock;
    const auto arrived = [&] { return state_.load() / next_job != job; };
    const Clock::time_point start = Clock::now();
    while (std::chrono::duration_cast<std::chrono::microseconds>(Clock::now() - start) < spin_time_) {
      for (int spin = 0; spin < idle_spins; ++spin) {
        if (arrived()) return state_.load();
        spin_pause();
      }
      std::this_thread::yield();
    }
    std::unique_lock lock(sleep_);
    ++sleepers_;
    woken_.wait(lock, arrived);
    --sleepers_;
    return state_.load();
  }

  void serve(int worker) {
    keep_to_cores(cores_);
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

  std::chrono::microseconds spin_time_;
  /// Those for the workers, or none where any will do. The caller's thread is the user's, and is left alone.
  std::vector<int> cores_;
  unsigned fork_depth_ = fork_depth();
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
