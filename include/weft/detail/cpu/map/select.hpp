#pragma once

#include <cstdint>

#include "weft/detail/cpu/map/engine.hpp"
#include "weft/ops/select.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

class SelectKernel {
 public:
  SelectKernel(const Cpu& cpu, const SelectParams& /*params*/, Weights /*weights*/) : engine_(cpu) {}

  void plan(Infos inputs, Infos outputs) {
    const RowFunction row = visit_word(outputs[0].type, []<class Word>(Word) {
      return lane_row<Word, std::uint8_t, Word, Word>(
          [](std::uint8_t condition, Word a, Word b) { return b ^ ((a ^ b) & -Word{condition}); });
    });
    engine_.plan({inputs, outputs[0]}, on_stored(row));
  }

  void run(const Call<Cpu>& call) const { engine_.run(call); }

 private:
  MapEngine engine_;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
