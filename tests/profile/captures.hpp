#pragma once

#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "weft/profile.hpp"

namespace weft::test {

/// One line of a capture. Its thread's hundreds are its process, and an empty name ends a span.
struct Mark {
  double milliseconds;
  std::string name{};
  int thread = 100;
};

inline std::string atrace_text(const std::vector<Mark>& marks) {
  std::string text;
  for (const Mark& mark : marks) {
    const int process = mark.thread / 100 * 100;
    text += detail::text(" demo-", mark.thread, " (  ", process, ") [000] ...1 ",
                         detail::fixed(10 + mark.milliseconds / 1000, 6),
                         ": tracing_mark_write: ", mark.name.empty() ? "E|" : "B|", process,
                         mark.name.empty() ? "" : "|", mark.name, '\n');
  }
  return text;
}

inline Trace parse(const std::string& text) {
  std::istringstream input(text);
  return read_trace(input);
}

inline TimingSummary summary_of(const std::vector<Mark>& marks) {
  return summarize(parse(atrace_text(marks)));
}

/// An application that compiles a model and runs it once through NNAPI, on a worker thread.
inline std::vector<Mark> nnapi_run() {
  return {{0, "[NN_LA_PO]run"},
          {1, "[NN_LR_PC]compile"},
          {2, "[NN_LR_PI]findDevices"},
          {5},
          {6, "[NN_LU_PU]validate"},
          {8},
          {11},
          {12, "[NN_LA_PE]infer"},
          {13, "[NN_LR_PIO]ANeuralNetworksExecution_setInput"},
          {13.5},
          {14, "[NN_LR_PE]ANeuralNetworksExecution_startCompute"},
          {15},
          {15.5, "[NN_LR_PE]ANeuralNetworksEvent_wait"},
          {16, "[NN_LC_PTR]conv", 101},
          {18, "[SW][NN_LC_PCO]conv", 101},
          {27, "", 101},
          {27.25, "", 101},
          {29},
          {32},
          {40}};
}

}  // namespace weft::test
