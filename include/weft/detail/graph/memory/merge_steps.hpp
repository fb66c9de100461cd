#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "weft/detail/graph/memory/placement.hpp"

namespace weft::inline v1::detail {

/// Offers steps on a device to the kernels of their neighbours. See `Merger`. A merged kernel runs at its own
/// step, so what it reads must exist by then, and what it writes needs memory from then on.
class StepMerger {
 public:
  explicit StepMerger(Placement& placement)
      : placement_(placement), steps_(placement.stage().steps), uses_(placement.stage().tensors.size()) {
    for (int position = 0; position < std::ssize(steps_); ++position) {
      if (!steps_[position].happens_in_runs()) continue;
      for (const int tensor : steps_[position].outputs) uses_[tensor].writer = position;
      for (const int tensor : steps_[position].inputs) {
        ++uses_[tensor].reads;
        uses_[tensor].last_reader = position;
      }
    }
  }

  /// Sees the steps in order. Returns whether this one is now another's work.
  bool merge(int position) {
    if (is_mergeable(position) && !placement_.is_merged()[position] && !follow(position)) feed(position);
    return placement_.is_merged()[position] != 0;
  }

 private:
  static constexpr int no_step = -1;

  struct Use {
    /// The step at which the tensor is written.
    int writer = no_step;
    int reads = 0;
    int last_reader = no_step;
  };

  bool is_mergeable(int position) const {
    const Step& step = steps_[position];
    return placement_.operation(position) != nullptr && step.weights.empty() && !step.inputs.empty() &&
           step.outputs.size() == 1 && placement_.stage().tensors[step.outputs[0]].space != host_space;
  }

  /// What the kernel of a step does so far, if it could do another's work.
  std::optional<MergedSteps> draft(int position, const Step& other) const {
    if (position == no_step || placement_.operation(position) == nullptr) return std::nullopt;
    const Step& step = steps_[position];
    if (!step.kernel || step.weights.empty() || step.backend != other.backend) return std::nullopt;
    if (placement_.mergers().contains(position)) return placement_.mergers().at(position);
    return MergedSteps{{select(placement_.infos(), step.inputs), placement_.info(step.outputs[0])},
                       step.inputs,
                       step.outputs};
  }

  bool adopt(int position, MergedSteps merged) {
    if (!steps_[position].kernel->can_merge(merged.merger)) return false;
    placement_.mergers()[position] = std::move(merged);
    return true;
  }

  bool has_other_readers(int tensor, std::ptrdiff_t own_reads) const {
    return uses_[tensor].reads > own_reads ||
           placement_.stage().tensors[tensor].role != ScheduledTensor::Role::temporary;
  }

  /// Only the step that writes the newest of the inputs has all the others at hand.
  bool follow(int position) {
    const Step& step = steps_[position];
    const auto is_older = [&](int left, int right) { return uses_[left].writer < uses_[right].writer; };
    const int previous = *std::max_element(step.inputs.begin(), step.inputs.end(), is_older);
    const int leader = uses_[previous].writer;
    std::optional<MergedSteps> merged = draft(leader, step);
    if (!merged || merged->outputs[0] != previous) return false;

    const int result = step.outputs[0];
    Merger::Follower follower{*placement_.operation(position), {}, placement_.info(result)};
    for (const int input : step.inputs) {
      if (input != previous && uses_[input].writer == leader) return false;
      follower.sources.push_back(input == previous ? Merger::Follower::previous
                                                   : static_cast<int>(merged->merger.operands.size()));
      if (input == previous) continue;
      merged->inputs.push_back(input);
      merged->merger.operands.push_back(placement_.info(input));
    }
    const bool keeps = has_other_readers(previous, std::ranges::count(step.inputs, previous));
    follower.keeps_previous = keeps;
    merged->merger.followers.push_back(std::move(follower));
    if (keeps) merged->outputs.push_back(previous);
    merged->outputs[0] = result;
    if (!adopt(leader, *std::move(merged))) return false;

    // A result that is not kept is never written, and so hands its memory on.
    if (!keeps && placement_.is_movable(result)) placement_.put(result, previous);
    placement_.needs_from(result, leader);
    uses_[result].writer = leader;
    placement_.skip_merged(position);
    return true;
  }

  /// The name under which a single step reads a result, after any reshapes.
  std::optional<int> as_only_read(int result) const {
    while (uses_[result].reads == 1 && !has_other_readers(result, 1)) {
      const Step& reader = steps_[uses_[result].last_reader];
      if (reader.kind != Step::Kind::reshape) return result;
      result = reader.outputs[0];
    }
    return std::nullopt;
  }

  /// A feeder's input is read later than it would have been, when a variable might have changed.
  void feed(int position) {
    constexpr std::size_t most_feeders = 2;
    const Step& first = steps_[position];
    if (placement_.role(first.inputs[0]) == ScheduledTensor::Role::variable) return;
    std::vector<int> feeders;
    int reader = position;
    std::optional<int> result;
    while (is_mergeable(reader) && steps_[reader].inputs.size() == 1 && feeders.size() < most_feeders) {
      feeders.push_back(reader);
      result = as_only_read(steps_[reader].outputs[0]);
      if (!result) return;
      reader = uses_[*result].last_reader;
    }
    std::optional<MergedSteps> merged = draft(reader, first);
    if (!result || !merged || !merged->merger.feeders.empty()) return;
    for (const int feeder : feeders) {
      merged->merger.feeders.push_back({*placement_.operation(feeder),
                                        placement_.info(steps_[feeder].inputs[0]),
                                        placement_.info(steps_[feeder].outputs[0])});
    }
    const auto slot = std::ranges::find(merged->inputs, *result);
    merged->merger.fed_slot = static_cast<int>(slot - merged->inputs.begin());
    *slot = first.inputs[0];
    if (!adopt(reader, *std::move(merged))) return;
    placement_.needs_until(first.inputs[0], reader);
    for (const int feeder : feeders) placement_.skip_merged(feeder);
  }

  Placement& placement_;
  const std::vector<Step>& steps_;
  /// By tensor.
  std::vector<Use> uses_;
};

}  // namespace weft::inline v1::detail
