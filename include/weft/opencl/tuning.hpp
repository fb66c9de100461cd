#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace weft::inline v1 {

/// `use` runs what the `Tuning` holds, and a heuristic's choice for any other problem. `update` measures
/// each problem that it does not hold yet, when an operator is planned, and adds the winner.
enum class TuningMode : std::uint8_t { use, update };

/// How many candidates are measured: the heuristic's best few, many, or all.
enum class TuningLevel : std::uint8_t { rapid, normal, exhaustive };

namespace detail {
inline constexpr std::array<std::string_view, 3> tuning_levels{"rapid", "normal", "exhaustive"};
}

/// The fastest kernel variant for each problem on each device and driver. It is a shared, thread-safe
/// handle. <weft/opencl/tuning_file.hpp> loads and saves it.
class Tuning {
 public:
  struct Result {
    std::string variant{};
    /// A result is measured again at a higher level than its own.
    TuningLevel level = TuningLevel::rapid;
    double microseconds = 0;

    bool operator==(const Result&) const = default;
  };

  /// By device, then by problem.
  using Results = std::map<std::string, std::map<std::string, Result>>;

  Results results() const {
    const std::scoped_lock lock(shared_->mutex);
    return shared_->results;
  }

  /// A result with no variant if there is none.
  Result find(const std::string& device, const std::string& problem) const {
    const std::scoped_lock lock(shared_->mutex);
    const auto problems = shared_->results.find(device);
    if (problems == shared_->results.end()) return {};
    const auto result = problems->second.find(problem);
    return result != problems->second.end() ? result->second : Result{};
  }

  void set(const std::string& device, const std::string& problem, const Result& result) {
    const std::scoped_lock lock(shared_->mutex);
    shared_->results[device][problem] = result;
  }

  bool empty() const {
    const std::scoped_lock lock(shared_->mutex);
    return shared_->results.empty();
  }

 private:
  struct Shared {
    std::mutex mutex;
    Results results;
  };

  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
};

/// Where the search of one problem stands.
struct TuningProgress {
  std::string_view problem{};
  std::size_t candidates_done = 0;
  std::size_t candidates = 0;
  /// The candidate just measured. It has no time if it failed to build or launch, or gave a wrong result.
  std::string_view variant{};
  std::optional<double> microseconds{};
};

/// How an `OpenCL` context chooses among the variants of its convolution kernels.
struct TunerOptions {
  Tuning tuning{};
  TuningMode mode = TuningMode::use;
  TuningLevel level = TuningLevel::normal;
  /// Called after each candidate, on the thread that plans.
  std::function<void(const TuningProgress&)> on_progress{};
};

}  // namespace weft::inline v1
