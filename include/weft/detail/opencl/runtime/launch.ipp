#pragma once

#include "weft/detail/opencl/runtime/launch.hpp"

namespace weft::inline v1::detail {

WEFT_BODY void Launch::select(const KernelSource& source, std::string_view kernel, const Defines& defines) {
  if (source.text.data() == source_ && kernel == name_ && defines == defines_) return;
  source_ = nullptr;
  name_ = kernel;
  program_ = &gpu_.runtime().programs.get(source, defines.options());
  cl_int status = CL_SUCCESS;
  kernel_ = cl::Kernel(clCreateKernel(program_->handle(), name_.c_str(), &status));
  check_status(status, "create the kernel ", name_);
  max_group_size_ = static_cast<Index>(property<std::size_t>(CL_KERNEL_WORK_GROUP_SIZE));
  required_group_ = property<Extents>(CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
  check_local_memory();
  arguments_.assign(query<cl_uint>(clGetKernelInfo, kernel_(), CL_KERNEL_NUM_ARGS), {});
  defines_ = defines;
  source_ = source.text.data();
}

WEFT_BODY void Launch::check_local_memory() const {
  const auto local_bytes = property<cl_ulong>(CL_KERNEL_LOCAL_MEM_SIZE);
  require<DeviceError>(local_bytes <= gpu_.device().local_memory_bytes, "OpenCL: the kernel ", name_,
                       " needs ", local_bytes, " bytes of local memory, and the device has ",
                       gpu_.device().local_memory_bytes);
}

WEFT_BODY void Launch::cover(const Grid& items, const Grid& group) {
  coverage_ = {.count = items, .group = group};
  arrange();
}

WEFT_BODY void Launch::cover_groups(const Grid& groups, const Grid& group) {
  coverage_ = {.count = groups, .counts_groups = true, .group = group};
  arrange();
}

WEFT_BODY void Launch::arrange() {
  local_ = extents(fit(coverage_.group));
  global_ = extents(coverage_.count);
  for (std::size_t axis = 0; axis < global_.size(); ++axis)
    global_[axis] =
        coverage_.counts_groups ? global_[axis] * local_[axis] : round_up(global_[axis], local_[axis]);
}

WEFT_BODY bool Launch::shrinks_after(cl_int status) {
  constexpr Index smallest_group = 8;  // which every kernel can work with
  const auto halved = static_cast<Index>(local_[0] * local_[1] * local_[2] / 2);
  const bool is_too_large = status == CL_OUT_OF_RESOURCES || status == CL_INVALID_WORK_GROUP_SIZE;
  if (!is_too_large || required_group_[0] != 0 || halved < smallest_group) return false;
  max_group_size_ = halved;
  arrange();
  return true;
}

WEFT_BODY Grid Launch::fit(const Grid& wanted) const {
  if (required_group_[0] != 0) {
    return {static_cast<Index>(required_group_[0]), static_cast<Index>(required_group_[1]),
            static_cast<Index>(required_group_[2])};
  }
  std::array sides{wanted.x, wanted.y, wanted.z};
  for (std::size_t axis = 0; axis < sides.size(); ++axis) {
    while (sides[axis] > gpu_.device().max_group_extents[axis]) sides[axis] /= 2;
  }
  while (sides[0] * sides[1] * sides[2] > max_group_size_) *std::max_element(sides.begin(), sides.end()) /= 2;
  return {sides[0], sides[1], sides[2]};
}

WEFT_BODY void Launch::enqueue() {
  const Span span(SpanLayer::driver, SpanPhase::compute, name_);
  Runtime& runtime = gpu_.runtime();
  runtime.stream.enqueue(name_, [&](cl_command_queue queue, cl_event* event) {
    while (true) {
      const cl_int status = clEnqueueNDRangeKernel(queue, kernel_(), 3, nullptr, global_.data(),
                                                   local_.data(), 0, nullptr, event);
      if (!shrinks_after(status)) return status;
    }
  });
  if (!is_proven()) runtime.programs.mark_run(*program_);
}

WEFT_BODY void Launch::set_bytes(std::string_view bytes, std::size_t size, const void* value) {
  const cl_uint index = next_++;
  if (index >= arguments_.size()) check_status(CL_INVALID_ARG_INDEX, "call the kernel ", name_);

  if (arguments_[index] == bytes) return;
  check_status(clSetKernelArg(kernel_(), index, size, value), "set argument ", index, " of the kernel ",
               name_);
  arguments_[index] = bytes;
}

}  // namespace weft::inline v1::detail
