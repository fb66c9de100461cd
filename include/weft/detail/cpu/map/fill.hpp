#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "weft/detail/cpu/map/engine.hpp"
#include "weft/ops/fill.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

class FillKernel {
 public:
  FillKernel(const Cpu& cpu, const FillParams& params, Weights /*weights*/) : params_(params), engine_(cpu) {}

  void plan(Infos /*inputs*/, Infos outputs) {
    pattern_ = Definition<FillParams>::pattern(params_, outputs[0]);
    engine_.plan({{}, outputs[0]}, on_stored(fill_row));
  }

  void run(const Call<Cpu>& call) const { engine_.run(call, &pattern_); }

 private:
  static void fill_row(const MapRow& row) {
    std::array<std::uint64_t, cache_line / sizeof(std::uint64_t)> line;
    line.fill(row.context_as<std::uint64_t>());
    auto* target = static_cast<std::byte*>(row.output);
    std::size_t bytes = row.count * size_of(row.plan->output.type);
    for (; bytes >= cache_line; bytes -= cache_line, target += cache_line)
      std::memcpy(target, line.data(), cache_line);
    std::memcpy(target, line.data(), bytes);
  }

  FillParams params_;
  MapEngine engine_;
  std::uint64_t pattern_ = 0;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
