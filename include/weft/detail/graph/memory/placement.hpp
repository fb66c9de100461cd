#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <vector>

#include "weft/detail/graph/stage.hpp"
#include "weft/detail/operator/merger.hpp"

namespace weft::inline v1::detail {

/// Memory that is in use from one step to another, both included.
struct Lifetime {
  std::size_t bytes = 0;
  int first = 0;
  int last = 0;
};

/// Where a tensor is: `offset` bytes into the block that has the position of the tensor `block`.
struct Place {
  int block = 0;
  std::size_t offset = 0;
};

/// Two steps that may run as a `Relay`.
struct RelaySteps {
  int leader = 0;
  int follower = 0;
};

/// A step whose kernel does the work of others too, which are skipped.
struct MergedSteps {
  Merger merger{};
  /// The tensors to which the kernel is bound.
  std::vector<int> inputs{};
  std::vector<int> outputs{};
};

/// By the position of the step that runs.
using Mergers = std::map<int, MergedSteps>;

/// Groups a stage's tensors into blocks of memory. Each starts as a block of its own. A rule may put one
/// block inside another, which then lives as long as both did, and skip the step that would have made the
/// copy.
class Placement {
 public:
  Placement(const Stage& stage, const StageShapes& shapes)
      : stage_(stage),
        shapes_(shapes),
        parents_(stage.tensors.size()),
        lifetimes_(stage.tensors.size()),
        bytes_(stage.tensors.size()),
        pitches_(stage.steps.size()),
        skipped_(stage.steps.size()),
        is_merged_(stage.steps.size()) {
    const auto end = static_cast<int>(stage.steps.size());
    for (int tensor = 0; tensor < std::ssize(parents_); ++tensor) {
      parents_[tensor].block = tensor;
      lifetimes_[tensor].bytes = bytes_[tensor] = info(tensor).bytes();
    }
    for (int position = 0; position < end; ++position) {
      const Step& step = stage.steps[position];
      skipped_[position] = !step.happens_in_runs();
      if (skipped_[position]) continue;
      for (const int tensor : step.inputs) lifetimes_[tensor].last = position;
      for (const int tensor : step.outputs) {
        lifetimes_[tensor].first = position;
        lifetimes_[tensor].last = step.kind == Step::Kind::output ? end : position;
      }
    }
  }

  const Stage& stage() const { return stage_; }
  Infos infos() const { return shapes_.infos; }
  const TensorInfo& info(int tensor) const { return shapes_.infos[tensor]; }

  std::size_t bytes(int tensor) const { return bytes_[tensor]; }

  /// What a step computes. Null for one that only copies, or whose shapes are guessed.
  const Operation* operation(int step) const {
    return stage_.steps[step].kind == Step::Kind::operation ? shapes_.operations[step] : nullptr;
  }

  Place place(int tensor) const {
    Place found{tensor, 0};
    while (parents_[found.block].block != found.block) {
      Place& parent = parents_[found.block];  // halving the path keeps chains of blocks short
      parent = {parents_[parent.block].block, parent.offset + parents_[parent.block].offset};
      found = {parent.block, found.offset + parent.offset};
    }
    return found;
  }

  /// Of a tensor's block.
  const Lifetime& lifetime(int tensor) const { return lifetimes_[place(tensor).block]; }
  ScheduledTensor::Role role(int tensor) const { return stage_.tensors[place(tensor).block].role; }

  /// Whether a tensor is the whole of a block that may move.
  bool is_movable(int tensor) const {
    const int block = place(tensor).block;
    return stage_.tensors[block].role == ScheduledTensor::Role::temporary &&
           lifetimes_[block].bytes == bytes_[tensor];
  }

  /// Whether a tensor's kernels run at full speed so many bytes into a block.
  bool is_aligned(int tensor, std::size_t offset) const {
    constexpr std::size_t device_alignment = 16;  // of the widest vector load
    return stage_.tensors[tensor].space == host_space || offset % device_alignment == 0;
  }

  /// Puts a movable tensor `offset` bytes into a tensor of another block.
  void put(int inner, int outer, std::size_t offset = 0) {
    const int moved = place(inner).block;
    const Place target = place(outer);
    parents_[moved] = {target.block, target.offset + offset};
    Lifetime& joined = lifetimes_[target.block];
    joined.first = std::min(joined.first, lifetimes_[moved].first);
    joined.last = std::max(joined.last, lifetimes_[moved].last);
  }

  /// See `LayerKernel::set_output_pitch`.
  void set_output_pitch(int step, Index pitch) { pitches_[step] = pitch; }
  const std::vector<Index>& output_pitches() const { return pitches_; }

  void relay(int leader, int follower) { relays_.push_back({leader, follower}); }
  const std::vector<RelaySteps>& relays() const { return relays_; }

  /// Makes a tensor's block live from an earlier step on.
  void needs_from(int tensor, int step) {
    int& first = lifetimes_[place(tensor).block].first;
    first = std::min(first, step);
  }

  /// Makes a tensor's block live until a later step.
  void needs_until(int tensor, int step) {
    int& last = lifetimes_[place(tensor).block].last;
    last = std::max(last, step);
  }

  Mergers& mergers() { return mergers_; }
  const Mergers& mergers() const { return mergers_; }

  /// The first tensor that a step's kernel writes.
  int result_of(int step) const {
    const auto merged = mergers_.find(step);
    return merged != mergers_.end() ? merged->second.outputs[0] : stage_.steps[step].outputs[0];
  }

  void skip(int step) { skipped_[step] = true; }
  void skip_merged(int step) { skipped_[step] = is_merged_[step] = true; }
  const std::vector<char>& is_merged() const { return is_merged_; }
  const std::vector<char>& skipped() const { return skipped_; }

 private:
  const Stage& stage_;
  const StageShapes& shapes_;
  mutable std::vector<Place> parents_;
  std::vector<Lifetime> lifetimes_;
  std::vector<std::size_t> bytes_;
  std::vector<Index> pitches_;
  std::vector<RelaySteps> relays_;
  Mergers mergers_;
  std::vector<char> skipped_;
  std::vector<char> is_merged_;
};

}  // namespace weft::inline v1::detail
