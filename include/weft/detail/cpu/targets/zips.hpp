#pragma once

// The shuffles that transposes need beyond the vector interface. `Ints` carries the bytes, and is seen as
// spans of `Span` bytes: either 16, or the whole vector.
//
//     load_spans<Span>(p, stride)    each span from its own address
//     store_bytes(p, v)
//     zip<Word, Span, Half>(a, b)    in each span, the words of the low or the high half of both, in turn
//     max_words<Word>(a, b)          the larger of each two words, for pooling

#include <bit>
#include <cstddef>
#include <cstring>
#include <utility>

#include "weft/detail/cpu/targets/vectors.hpp"

#define WEFT_TARGET_FILE zips.inc
#include "weft/detail/cpu/targets/each.inc"
