#pragma once

#include <string>
#include <thread>
#include <vector>

#include "cli/hardware.hpp"
#include "weft/cpu/available_threads.hpp"

namespace weft::cli {

/// OpenCL devices come best first, so the first is the one that `--backend opencl` takes.
inline void devices_command(const Options& options) {
  TextTable table({{"Backend"}, {"Device"}, {"Details"}});
  table.add_row({"cpu", text(Cpu().isa()),
                 text(std::thread::hardware_concurrency(), " hardware threads, ", available_threads(),
                      " available; instruction sets ", available_isas())});
  std::vector<OpenCLDevice> devices = OpenCL::devices();
  std::erase_if(devices,
                [&](const OpenCLDevice& device) { return !detail::matches_name(device, options.device); });
  for (const OpenCLDevice& device : devices) {
    table.add_row({"opencl", device.name,
                   text(device.is_gpu ? "GPU, " : "", device.compute_units, " compute units, ",
                        mebibytes(device.memory_bytes), "; ", device.platform, ", driver ", device.driver)});
  }
  if (devices.empty()) {
    table.add_row({"opencl", "no device",
                   options.device.empty() ? "install a driver, such as the package pocl-opencl-icd"
                                          : text("none is named like '", options.device, "'")});
  }
  print(table.str());
}

}  // namespace weft::cli
