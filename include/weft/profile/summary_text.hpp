#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "weft/detail/core/linkage.hpp"
#include "weft/profile/summary.hpp"

namespace weft::inline v1 {

/// Which times a summary shows.
struct SummaryOptions {
  bool total_times = false;    ///< Each layer's time includes the layers below it.
  bool per_execution = false;  ///< Execution alone, divided by the number of executions.
};

/// One table, in the layout of NNAPI's timing summary.
WEFT_BODY std::string format_summary(const TimingTable& table, SummaryOptions options = {});

/// Every table of a summary, one after another. The warnings are left to the caller.
WEFT_BODY std::string format_summary(const TimingSummary& summary, SummaryOptions options = {});

}  // namespace weft::inline v1

#if WEFT_HEADER_ONLY
#include "weft/detail/profile/summary_text.ipp"
#endif
