#pragma once

#include <cmath>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <thread>
#include <variant>
#include <vector>

#include "support/catch.hpp"
#include "weft/cpu/context.hpp"
#include "weft/cpu/isa/vectors.hpp"
#include "weft/ops/common/elements.hpp"
#include "weft/ops/common/functor.hpp"
