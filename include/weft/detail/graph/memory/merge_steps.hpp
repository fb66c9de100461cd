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
    const Step& step = steps_[position];
    if (placement_.operation(position) == nullptr || !step.weights.empty() || step.inputs.empty() ||
        step.outputs.size() != 1 || placement_.stage().tensors[step.outputs[0]].space == host_space)
      return false;
    const bool is_merged = follow(position) || feed(position);
    if (is_merged) placement_.skip_merged(position);
    return is_merged;
  }

 private:
  static constexpr int no_step = -1;

  struct Use {
    /// The step at which the tensor is written.
    int writer = no_step;
    int reads = 0;
    int last_reader = no_step;
  };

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
    return true;
  }

  /// A feeder's input is read later than it would have been, when a variable might have changed.
  bool feed(int position) {
    const Step& step = steps_[position];
    if (step.inputs.size() != 1 || placement_.role(step.inputs[0]) == ScheduledTensor::Role::variable)
      return false;
    int result = step.outputs[0];
    while (true) {
      if (uses_[result].reads != 1 || has_other_readers(result, 1)) return false;
      const Step& reader = steps_[uses_[result].last_reader];
      if (reader.kind != Step::Kind::reshape) break;
      result = reader.outputs[0];
    }
    const int reader = uses_[result].last_reader;
    std::optional<MergedSteps> merged = draft(reader, step);
    if (!merged || merged->merger.feeder) return false;
    const auto slot = std::ranges::find(merged->inputs, result);
    merged->merger.feeder = {*placement_.operation(position), placement_.info(step.inputs[0]),
                             static_cast<int>(slot - merged->inputs.begin())};
    *slot = step.inputs[0];
    if (!adopt(reader, *std::move(merged))) return false;
    placement_.needs_until(step.inputs[0], reader);
    return true;
  }

  Placement& placement_;
  const std::vector<Step>& steps_;
  /// By tensor.
  std::vector<Use> uses_;
};

}  // namespace weft::inline v1::detail
