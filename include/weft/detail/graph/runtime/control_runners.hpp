#pragma once

#include <memory>

#include "weft/detail/graph/control_flow.hpp"

namespace weft::inline v1::detail {

WEFT_BODY std::unique_ptr<ControlRunner> start_if(const ControlParams& params,
                                                  ControlRunner::Schedules graphs);
WEFT_BODY std::unique_ptr<ControlRunner> start_while(const ControlParams& params,
                                                     ControlRunner::Schedules graphs);

}  // namespace weft::inline v1::detail

#if WEFT_HEADER_ONLY
#include "weft/detail/graph/runtime/control_runners.ipp"
#endif
