#pragma once

#include <algorithm>
#include <vector>

#include "weft/detail/core/integer_math.hpp"
#include "weft/ops/common/layer_kernel.hpp"

namespace weft::inline v1::detail {

/// Lets a layer, the follower, work on the output of the one before it while that is still in the cache. That
/// makes any activation, chain of maps or small pooling an epilogue of any product, with no kernel for the
/// pair.
///
/// The follower's work is a list of pieces, each of which reads a stretch of that output. Each of the
/// leader's threads says what it has finished, and runs the pieces that read nothing else. Those that
/// straddle two threads' shares are left for the follower's own turn. A leader may also say nothing.
class Relay {
 public:
  /// One thread's way through a part of the leader's output. Without a relay it does nothing.
  class Leg {
   public:
    Leg(Relay* relay, int worker) : relay_(relay), worker_(worker) {}
    Leg(const Leg&) = delete;
    Leg& operator=(const Leg&) = delete;
    ~Leg() { hand_over(); }

    /// The elements follow those of the previous call, and the leader will not touch them again.
    void finish(IndexRange elements) {
      if (finished_.size() == 0) finished_.first = handed_over_ = elements.first;
      finished_.last = elements.last;
      if (finished_.last - handed_over_ >= batch) hand_over();
    }

   private:
    void hand_over() {
      if (relay_ == nullptr || finished_.last == handed_over_) return;
      handed_over_ = finished_.last;
      IndexRange pieces = relay_->follower_->pieces_within(finished_);
      pieces.first = std::max(pieces.first, next_piece_);
      if (pieces.size() <= 0) return;
      relay_->follower_->run_pieces(pieces, worker_);
      std::fill_n(relay_->is_done_.begin() + pieces.first, pieces.size(), true);
      next_piece_ = pieces.last;
    }

    Relay* relay_;
    int worker_;
    IndexRange finished_;
    Index handed_over_ = 0;
    Index next_piece_ = 0;
  };

  /// About as many elements are worth a call of the follower.
  static constexpr Index batch = 8192;

  /// Returns whether a planned follower has pieces, given how many elements the leader writes.
  bool connect(LayerKernel& follower, Index elements) {
    follower_ = &follower;
    is_done_.assign(std::max<Index>(follower.pieces_within({0, elements}).size(), 0), false);
    return is_done_.size() > 1;
  }

  /// Comes before the leader runs, and again if it starts over.
  void restart() { std::fill(is_done_.begin(), is_done_.end(), false); }

  bool has_run_ahead() const { return std::find(is_done_.begin(), is_done_.end(), true) != is_done_.end(); }

  /// The follower's own turn.
  void catch_up() {
    if (!has_run_ahead()) return follower_->run();
    for (auto first = is_done_.begin();
         (first = std::find(first, is_done_.end(), false)) != is_done_.end();) {
      const auto last = std::find(first, is_done_.end(), true);
      follower_->run_pieces({first - is_done_.begin(), last - is_done_.begin()}, 0);
      first = last;
    }
  }

 private:
  LayerKernel* follower_ = nullptr;
  /// By piece. Threads write these at once, so they are not bits.
  std::vector<char> is_done_;
};

}  // namespace weft::inline v1::detail
