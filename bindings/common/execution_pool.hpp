#pragma once

#include <list>
#include <mutex>
#include <utility>

#include "weft/graph/execution.hpp"

namespace weft::inline v1::detail::bindings {

/// Lends a network's executions to the threads that call it. Calls run side by side, and the pool grows to
/// the most that ever did. A network with variables is one stream, so it has one execution, and calls take
/// turns.
class ExecutionPool {
 public:
  explicit ExecutionPool(Network network)
      : network_(std::move(network)), has_state_(!network_.variables().empty()) {
    idle_.emplace_back(network_);
  }

  const Network& network() const { return network_; }
  bool has_state() const { return has_state_; }

  /// Holds an execution for as long as it lives: the one that came back last, whose memory is warmest.
  class Loan {
   public:
    explicit Loan(ExecutionPool& pool) : pool_(pool), turn_(pool.stream_, std::defer_lock) {
      if (pool.has_state_) turn_.lock();
      pool.lend(held_);
      if (held_.empty()) held_.emplace_back(pool.network_);
    }

    ~Loan() { pool_.take_back(held_); }

    Execution& execution() { return held_.front(); }

   private:
    ExecutionPool& pool_;
    std::unique_lock<std::mutex> turn_;
    /// A list, because its node changes hands with no allocation that could fail.
    std::list<Execution> held_;
  };

 private:
  void lend(std::list<Execution>& borrower) {
    const std::scoped_lock lock(idle_mutex_);
    if (!idle_.empty()) borrower.splice(borrower.begin(), idle_, idle_.begin());
  }

  void take_back(std::list<Execution>& borrower) {
    const std::scoped_lock lock(idle_mutex_);
    idle_.splice(idle_.begin(), borrower);
  }

  Network network_;
  bool has_state_;
  std::mutex stream_;
  std::mutex idle_mutex_;
  std::list<Execution> idle_;
};

}  // namespace weft::inline v1::detail::bindings
