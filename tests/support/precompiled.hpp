#pragma once

#include <cmath>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <thread>
#include <variant>

#include "support/catch.hpp"
#include "weft/cpu.hpp"
#include "weft/detail/operator/elements.hpp"
#include "weft/graph.hpp"

#if WEFT_TEST_OPENCL
#include "weft/opencl.hpp"
#endif
