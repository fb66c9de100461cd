// The commands share one translation unit, because each needs the same slow headers.

#include "cli/bench.hpp"
#include "cli/check.hpp"
#include "cli/demo.hpp"
#include "cli/devices.hpp"
#include "cli/inspect.hpp"
#include "cli/options.hpp"
#include "cli/run.hpp"
#include "cli/summary.hpp"
#include "cli/tune.hpp"

void weft::cli::execute(const Options& options) {
  if (options.command == "run") run_command(options);
  if (options.command == "bench") bench_command(options);
  if (options.command == "inspect") inspect_command(options);
  if (options.command == "devices") devices_command(options);
  if (options.command == "tune") tune_command(options);
  if (options.command == "check") check_command(options);
  if (options.command == "summary") summary_command(options);
  if (options.command == "demo") demo_command(options);
}
