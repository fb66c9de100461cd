#pragma once

#include "weft/detail/opencl/generated/prelude.hpp"
#include "weft/detail/opencl/runtime/program_cache.hpp"

namespace weft::inline v1::detail {

WEFT_BODY ProgramCache::ProgramCache(cl::Context context, const OpenCLDevice& device, std::string options,
                                     const std::filesystem::path& folder)
    : context_(std::move(context)),
      device_(device.handle),
      identity_(device_identity(device)),
      options_(std::move(options)),
      store_(folder) {}

WEFT_BODY ProgramCache::Program& ProgramCache::get(const KernelSource& source, std::string_view defines) {
  const std::string options = text(options_, defines);
  Program& program = entry(text(options, '\n', source.text));
  const std::scoped_lock lock(program.building);
  if (program.handle() != nullptr) return program;
  require<DeviceError>(program.rejection.empty(), program.rejection);
  const Span span(SpanLayer::driver, SpanPhase::compilation, source.name);
  const std::string code = text(generated::prelude.text, source.text);
  std::string key = store_.enabled() ? text("weft program 1\n", identity_, '\n', options, '\n', code) : "";
  if (store_.enabled()) program.handle = from_binary(store_.load(key), options);
  if (program.handle() == nullptr) {
    from_source(program, source.name, code, options);
    require<DeviceError>(program.rejection.empty(), program.rejection);
    program.unsaved_key = std::move(key);
  }
  return program;
}

WEFT_BODY void ProgramCache::mark_run(Program& program) {
  program.has_run = true;
  const std::scoped_lock lock(mutex_);
  if (!program.unsaved_key.empty())
    to_save_.emplace_back(std::exchange(program.unsaved_key, {}), program.handle);
}

WEFT_BODY ProgramCache::Unsaved ProgramCache::take_unsaved() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(to_save_, {});
}

WEFT_BODY void ProgramCache::save(const Unsaved& programs) {
  if (programs.empty()) return;
  const Span span(SpanLayer::driver, SpanPhase::compilation, "save programs");
  std::vector<std::future<std::string>> binaries;
  for (const auto& [key, program] : programs) binaries.push_back(assembler_.assemble(binary_of(program)));
  for (std::size_t index = 0; index < programs.size(); ++index) {
    if (const std::string binary = binaries[index].get(); !binary.empty())
      store_.save(programs[index].first, binary);
  }
}

WEFT_BODY ProgramCache::Program& ProgramCache::entry(std::string name) {
  const std::scoped_lock lock(mutex_);
  return programs_[std::move(name)];
}

WEFT_BODY cl_int ProgramCache::build(const cl::Program& program, const std::string& options) const {
  return clBuildProgram(program(), 1, &device_(), options.c_str(), nullptr, nullptr);
}

WEFT_BODY void ProgramCache::from_source(Program& entry, std::string_view name, const std::string& code,
                                         const std::string& options) {
  const char* letters = code.c_str();
  cl_int status = CL_SUCCESS;
  cl::Program program(clCreateProgramWithSource(context_(), 1, &letters, nullptr, &status));
  check_status(status, "create the program ", name);
  status = build(program, options);
  if (status == CL_BUILD_PROGRAM_FAILURE) {
    entry.rejection = text("OpenCL: cannot build the program ", name, " with ", options, ":\n",
                           query_text(clGetProgramBuildInfo, program(), device_(), CL_PROGRAM_BUILD_LOG));
    return;
  }
  check_status(status, "build the program ", name);
  ++built_;
  entry.handle = std::move(program);
}

WEFT_BODY cl::Program ProgramCache::from_binary(const std::string& binary, const std::string& options) {
  if (binary.empty()) return {};
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const std::size_t size = binary.size();
  cl::Program program(clCreateProgramWithBinary(context_(), 1, &device_(), &size, &bytes, nullptr, nullptr));
  if (program() == nullptr || build(program, options) != CL_SUCCESS) return {};
  ++loaded_;
  return program;
}

WEFT_BODY std::string ProgramCache::binary_of(const cl::Program& program) const {
  const auto fetch = [&](cl_program_info key, auto& list) {
    return clGetProgramInfo(program(), key, list.size() * sizeof(list[0]), list.data(), nullptr) ==
           CL_SUCCESS;
  };
  std::vector<cl_uint> count(1);
  if (!fetch(CL_PROGRAM_NUM_DEVICES, count)) return {};
  std::vector<cl_device_id> devices(count[0]);
  std::vector<std::size_t> sizes(count[0]);
  if (!fetch(CL_PROGRAM_DEVICES, devices) || !fetch(CL_PROGRAM_BINARY_SIZES, sizes)) return {};
  std::vector<std::string> binaries(count[0]);
  std::vector<char*> targets;
  for (std::size_t index = 0; index < sizes.size(); ++index) {
    binaries[index].resize(sizes[index]);
    targets.push_back(binaries[index].data());
  }
  const auto ours = std::find(devices.begin(), devices.end(), device_());
  return ours != devices.end() && fetch(CL_PROGRAM_BINARIES, targets) ? binaries[ours - devices.begin()] : "";
}

}  // namespace weft::inline v1::detail
