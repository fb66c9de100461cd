#pragma once

// Recording spans, trace files and the timing summary. Needs nlohmann-json.

#include "weft/profile/layer_table.hpp"
#include "weft/profile/recorder.hpp"
#include "weft/profile/span.hpp"
#include "weft/profile/summary.hpp"
#include "weft/profile/summary_json.hpp"
#include "weft/profile/summary_text.hpp"
#include "weft/profile/trace.hpp"
#include "weft/profile/trace_file.hpp"
