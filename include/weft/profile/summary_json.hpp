#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "weft/detail/core/linkage.hpp"
#include "weft/profile/summary.hpp"
#include "weft/profile/summary_text.hpp"

namespace weft::inline v1 {

/// One table as a JSON object, with the members that Android's parser gives it. A missing time is `null`.
WEFT_BODY std::string format_summary_json(const TimingTable& table, SummaryOptions options = {});

}  // namespace weft::inline v1

#if WEFT_HEADER_ONLY
#include "weft/detail/profile/summary_json.ipp"
#endif
