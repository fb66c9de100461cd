#pragma once

#include <cstring>

#include "weft/cpu/context.hpp"
#include "weft/detail/core/strided_copy.hpp"
#include "weft/ops/update_slice.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// Copies the input unless the output is that very memory, and then the update over it.
class UpdateSliceKernel {
 public:
  UpdateSliceKernel(const Cpu& /*cpu*/, const UpdateSliceParams& /*params*/, Weights /*weights*/) {}

  void plan(Infos /*inputs*/, Infos /*outputs*/) {}

  void run(const Call<Cpu>& call) const {
    const AnyConstView& update = call.inputs[1];
    const AnyView& output = call.outputs[0];
    const Index start = offset_of(output.shape(), Definition<UpdateSliceParams>::corner(call.inputs));
    const bool covers_all = update.size() == output.size();
    const AnyConstView& whole = covers_all ? update : call.inputs[0];
    if (whole.data() != output.data()) std::memcpy(output.data(), whole.data(), output.info().bytes());
    if (covers_all || update.size() == 0) return;
    const AnyView box(data_as(output) + start * size_of(output.type()), update.info());
    copy_view(update, box.with_strides(dense_strides(output.shape())));
  }
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
