#include "weft/profile.hpp"

#include <chrono>
#include <optional>
#include <random>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "profile/captures.hpp"
#include "support/catch.hpp"
#include "weft/ops/abs.hpp"
#include "weft/ops/reference.hpp"

namespace weft::test::profile_test {
namespace {

namespace tracing = detail::tracing;
using enum SpanLayer;
using enum SpanPhase;
using Words = std::vector<std::string>;

/// The cells of the row with this title.
Words row(const std::string& page, const std::string& title) {
  const std::size_t start = page.find('\n' + title + ' ');
  if (start == std::string::npos) return {};
  std::istringstream line(
      page.substr(start + 1 + title.size(), page.find('\n', start + 1) - start - title.size()));
  return {std::istream_iterator<std::string>(line), {}};
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string error_of(const std::string& text) {
  try {
    summarize(parse(text));
  } catch (const FileError& error) {
    return error.what();
  }
  return "";
}

/// Makes a capture one of NNAPI's without adding any time to it.
std::vector<Mark> from_nnapi(std::vector<Mark> marks) {
  marks.insert(marks.end(), {{0, "[NN_LR_PP]ANeuralNetworksModel_create", 199}, {0, "", 199}});
  return marks;
}

TEST_CASE("The summary of an NNAPI capture has Android's cells and layout") {
  const TimingSummary summary = summary_of(nnapi_run());
  CHECK(summary.warnings.empty());
  // clang-format off
  CHECK(format_summary(summary) == R"(B|100|[NN_LA_PO]run

===========================================================================================================================================
NNAPI timing summary (self-times, ms wall-clock)                                                      Execution
                                                           ----------------------------------------------------
              Initialization   Preparation   Compilation           I/O       Compute      Results     Ex. total   Termination        Total
              --------------   -----------   -----------   -----------  ------------  -----------   -----------   -----------   ----------
Application              n/a           n/a           n/a           n/a           n/a          n/a          4.50           n/a        14.50*
Runtime                 3.00             -          7.00          0.50          4.00            -          4.50             -        14.50
IPC                        -             -             -             -             -            -             -             -            -
Driver                     -             -             -           n/a           n/a          n/a             -             -            -
CPU                        -             -             -             -         11.00            -         11.00             -        11.00

Total                   3.00*            -*         7.00*         0.50*        19.50*           -*        20.00*            -*       40.00*
===========================================================================================================================================
* This total ignores missing (n/a) values and thus is not necessarily consistent with the rest of the numbers
)");
  CHECK(format_summary(summary, {.per_execution = true}) == R"(B|100|[NN_LA_PO]run

================================================================================
NNAPI timing summary (self-times, ms wall-clock)                       Execution
              ------------------------------------------------------------------
                      I/O       Compute      Results         Total    Percentage
              -----------  ------------  -----------   -----------   -----------
Application           n/a           n/a          n/a          4.50        22.50%
Runtime              0.50          4.00            -          4.50        22.50%
IPC                     -             -            -             -             -
Driver                n/a           n/a          n/a             -             -
CPU                     -         11.00            -         11.00        55.00%

Total                0.50*        19.50*           -*        20.00          100%
================================================================================
* This total ignores missing (n/a) values and thus is not necessarily consistent
  with the rest of the numbers
)");
  // clang-format on
  const std::string totals = format_summary(summary, {.total_times = true});
  CHECK(tracing::mentions(totals, "(total time, ms wall-clock)"));
  CHECK(row(totals, "Application") ==
        Words{"n/a", "n/a", "n/a", "n/a", "n/a", "n/a", "20.00", "n/a", "40.00*"});
  CHECK(row(totals, "Runtime") == Words{"3.00", "-", "7.00", "0.50", "15.00", "-", "15.50", "-", "25.50"});

  const auto json = nlohmann::json::parse(format_summary_json(summary.tables.at(0)));
  CHECK(json["version"] == 1);
  CHECK(json["starting_mark"] == "B|100|[NN_LA_PO]run");
  CHECK(json["times"]["PE"]["LR"] == 15.5);
  CHECK(json["self_times"]["PCO"]["LC"] == 9.0);
  CHECK(json["self_times"]["PI"]["LA"].is_null());
  CHECK(json["template_inputs"]["LT_PEO"] == 19.5);
  CHECK(json["execution_counts"]["PO"] == 1);
}

TEST_CASE("NNAPI's rules move and add time as Android's parser does") {
  SECTION("a [SUB] span is taken off its parent and counted again") {
    const auto summary = summary_of(
        from_nnapi({{0, "[NN_LR_PC]a"}, {1, "[NN_LI_PC]b"}, {2, "[SUB][NN_LR_PC]c"}, {6}, {7}, {9}}));
    CHECK(summary.tables[0].total_time(runtime, compilation) == 13);
    CHECK(summary.tables[0].total_time(ipc, compilation) == 2);
  }
  SECTION("initialisation leaves its parent through a detail, and stays with higher spans") {
    const auto summary = summary_of(from_nnapi({{0, "[NN_LA_PC]a"},
                                                {1, "[NN_LR_PC]b"},
                                                {2, "[NN_LR_PC]c"},
                                                {3, "[NN_LR_PI]d"},
                                                {6},
                                                {7},
                                                {9},
                                                {10}}));
    CHECK(summary.tables[0].total_time(runtime, compilation) == 5);
    CHECK(summary.tables[0].total_time(runtime, initialization) == 3);
    CHECK(summary.tables[0].self_time(application, compilation) == 5);
  }
  SECTION("the runtime moves out of an application span of another phase") {
    const auto summary = summary_of(from_nnapi({{0, "[NN_LA_PP]a"}, {1, "[NN_LR_PC]b"}, {4}, {10}}));
    CHECK(summary.tables[0].total_time(application, preparation) == 7);
    CHECK(summary.warnings.empty());
  }
  SECTION("workers are summed, and an in-process driver is the CPU") {
    const auto summary = summary_of(from_nnapi({{0, "[NN_LA_PE]a"},
                                                {1, "[NN_LD_PCO]b", 101},
                                                {1, "[NN_LC_PCO]b", 102},
                                                {9, "", 101},
                                                {9, "", 102},
                                                {10}}));
    CHECK(summary.tables[0].total_time(cpu, execution) == 16);
    CHECK(summary.tables[0].self_time(application, execution) == -6);
  }
  SECTION("a forbidden nesting is a warning") {
    const auto summary = summary_of(from_nnapi({{0, "[NN_LA_PE]a"}, {1, "[NN_LC_PCO]b"}, {3}, {4}}));
    REQUIRE(summary.warnings.size() == 1);
    CHECK(tracing::mentions(summary.warnings[0], "[NN_LC_PCO]b in [NN_LA_PE]a"));
    CHECK(summary.tables[0].total_time(cpu, execution) == 2);
  }
}

TEST_CASE("A driver in another process is found by HIDL's names") {
  std::vector<Mark> marks{{0, "[NN_LR_PC]ANeuralNetworksCompilation_finish"},
                          {1, "HIDL::IDevice::prepareModel_1_1::client"},
                          {2, "HIDL::IDevice::prepareModel_1_1::server", 201},
                          {52, "", 201},
                          {54},
                          {57},
                          {60, "[NN_LR_PE]ANeuralNetworksExecution_startCompute"},
                          {61, "HIDL::IPreparedModel::execute::client"},
                          {62, "HIDL::IPreparedModel::execute::server", 201},
                          {63, "", 201},
                          {63, "[NN_LC_PCO]conv", 202},
                          {64},
                          {65},
                          {65, "[NN_LR_PE]ANeuralNetworksEvent_wait"},
                          {69, "", 202},
                          {70, "HIDL::IExecutionCallback::notify::client", 202},
                          {71, "", 202},
                          {72},
                          {73, "[NN_LR_PT]ANeuralNetworksExecution_free"},
                          {74},
                          {75, "HIDL::IComposer::present::client", 300}};
  const TimingSummary summary = summary_of(marks);
  const std::string page = format_summary(summary, {.total_times = true});
  CHECK(summary.warnings.empty());
  CHECK(row(page, "Runtime") == Words{"-", "-", "57.00", "-", "13.00", "-", "13.00", "-", "70.00"});
  CHECK(row(page, "IPC") == Words{"-", "-", "53.00", "-", "3.00", "-", "3.00", "-", "56.00"});
  CHECK(row(page, "Driver") == Words{"-", "-", "50.00", "n/a", "n/a", "n/a", "8.00", "-", "58.00"});
  CHECK(row(page, "CPU").empty());

  marks[15].name = "something else";
  CHECK(summary_of(marks).warnings == Words{"1 execution(s) lack a start or an end and are left out"});
}

TEST_CASE("weft's own spans count by their tags, as wall-clock time") {
  const TimingSummary summary = summary_of({{0, "[NN_LA_PO]run"},
                                            {1, "[NN_LA_PE]infer"},
                                            {2, "[NN_LR_PE]graph"},
                                            {3, "[NN_LD_PC]build"},
                                            {23},
                                            {23, "[NN_LI_PIO]upload"},
                                            {24, "[NN_LU_PU]check"},
                                            {25},
                                            {26},
                                            {26, "[NN_LD_PCO]wait"},
                                            {30},
                                            {31, "[NN_LC_PCO]tile", 101},
                                            {31, "[NN_LC_PCO]tile", 102},
                                            {38, "", 101},
                                            {39, "", 102},
                                            {40},
                                            {41, "[NN_LC_PCO]direct call"},
                                            {43},
                                            {44},
                                            {50}});
  const std::string page = format_summary(summary);
  CHECK(summary.warnings.empty());
  CHECK(row(page, "Application") == Words{"n/a", "n/a", "n/a", "n/a", "n/a", "n/a", "3.00", "n/a", "10.00*"});
  CHECK(row(page, "Runtime") == Words{"-", "-", "-", "-", "3.00", "-", "3.00", "-", "3.00"});
  CHECK(row(page, "IPC") == Words{"-", "-", "-", "3.00", "-", "-", "3.00", "-", "3.00"});
  CHECK(row(page, "Driver") == Words{"-", "-", "20.00", "n/a", "4.00", "n/a", "4.00", "-", "24.00"});
  CHECK(row(page, "CPU") == Words{"-", "-", "-", "-", "10.00", "-", "10.00", "-", "10.00"});
  CHECK(summary.tables[0].total_time() == 50);
  CHECK(summary.tables[0].total_time(runtime, execution) == 18);
}

TEST_CASE("However weft's spans nest, no cell is negative and the cells add up") {
  std::mt19937 random(GENERATE(1U, 2U, 3U, 4U, 5U, 6U, 7U, 8U));
  std::vector<Mark> marks{{0, "[NN_LA_PO]run", 199}, {400, "", 199}};
  for (int time = 0; time < 400; ++time) {
    Mark& mark =
        marks.emplace_back(Mark{static_cast<double>(time), "", 100 + static_cast<int>(random() % 3)});
    const auto phase = static_cast<SpanPhase>(random() % tracing::phase_codes.size());
    if (random() % 2 == 0 || phase == overall) continue;
    mark.name = std::array{"", "", "[SW]", "[SUB]"}[random() % 4];
    tracing::append_marker(mark.name, static_cast<SpanLayer>(random() % tracing::layer_codes.size()), phase,
                           "x");
  }
  const TimingSummary summary = summary_of(marks);
  double sum = 0;
  for (const SpanLayer layer : tracing::summary_layers)
    sum += summary.tables[0].self_time(layer, overall).value();
  CHECK(sum == 400);
  for (const bool total_times : {false, true}) {
    const auto json =
        nlohmann::json::parse(format_summary_json(summary.tables[0], {.total_times = total_times}));
    for (const auto& cell : json["template_inputs"]) CHECK((cell.is_null() || cell >= 0));
  }
}

TEST_CASE("Each overall span starts a table, and a benchmark is shown without its warm-up") {
  const std::vector<Mark> marks{{0, "[NN_LA_PP]early"},
                                {1},
                                {1, "[NN_LA_PO]first"},
                                {2, "[NN_LA_PWU]w"},
                                {2, "[NN_LA_PE]e"},
                                {12},
                                {12},
                                {12, "[NN_LA_PBM]b"},
                                {12, "[NN_LA_PE]e"},
                                {14},
                                {14, "[NN_LA_PE]e"},
                                {18},
                                {18},
                                {20},
                                {20, "[NN_LA_PO]second"},
                                {25}};
  const TimingSummary summary = summary_of(GENERATE(false, true) ? from_nnapi(marks) : marks);
  REQUIRE(summary.tables.size() == 2);
  CHECK(summary.tables[0].self_time(application, preparation) == 1);
  CHECK(summary.tables[0].total_time(execution) == 16);
  const std::string page = format_summary(summary.tables[0], {.per_execution = true});
  CHECK(tracing::mentions(page, " Benchmark\n"));
  CHECK(row(page, "Application") == Words{"n/a", "n/a", "n/a", "3.00", "100.00%"});
  CHECK(summary.tables[1].heading() == "B|100|[NN_LA_PO]second");
  CHECK(summary.tables[1].total_time() == 5);
  CHECK(row(format_summary(summary.tables[1], {.per_execution = true}), "Runtime")[3] == "n/a");
}

TEST_CASE("A capture gives the same table however it was saved") {
  const std::string clean = atrace_text(nnapi_run());
  const std::string noise =
      "<idle>-0 (-----) [001] d..2 10.000001: sched_switch: prev_comm=swapper/1 prev_pid=0\n"
      " demo-100 (  100) [000] ...1 10.000002: tracing_mark_write: C|100|frames|3\n"
      " ui-300 (  300) [000] ...1 10.000003: tracing_mark_write: E|300\n"
      " ui-300 (  300) [000] ...1 99.000004: tracing_mark_write: B|300|draw\n";
  const std::string chrome = format_trace(parse(clean), TraceFormat::chrome);
  const std::string array = chrome.substr(chrome.find('['), chrome.rfind(']') - chrome.find('['));
  const std::vector<std::string> forms{
      replaced(clean, "\n", "\r\n"),
      replaced(clean, "\n", "\r"),
      replaced(clean, "|[", "| ["),
      "\xEF\xBB\xBF" + clean,
      clean.substr(0, clean.size() - 1),
      "capturing trace... done\nTRACE:\n# tracer: nop\n#\n" + noise + clean + noise,
      replaced(clean, "(  100) ", ""),
      replaced(replaced(clean, "(  100)", "(-----)"), "E|100", "E"),
      replaced(clean, "demo-", "a b-c [1] (2)-"),
      "<!DOCTYPE html>\n<script>x('tracing_mark_write');</script>\n<script class=\"trace-data\">\n" + clean +
          "  </script>\n" + clean + "</html>\n",
      format_trace(parse(clean), TraceFormat::atrace),
      chrome,
      "\xEF\xBB\xBF" + replaced(nlohmann::json::parse(chrome).dump(2), "\n", "\r\n"),
      array + "]",
      array + ",\n",
      nlohmann::json{{"traceEvents", nlohmann::json::array()}, {"systemTraceEvents", clean}}.dump()};
  for (const std::string& form : forms) {
    CAPTURE(form);
    const TimingSummary summary = summarize(parse(form));
    CHECK(format_summary(summary) == format_summary(summarize(parse(clean))));
    CHECK(summary.warnings.empty());
  }
}

TEST_CASE("Chrome events may be begins and ends, or whole spans in any order") {
  const TimingSummary summary = summarize(parse(R"([
    {"ph": "X", "pid": "app", "tid": "main", "ts": 2000, "dur": 1500.5, "name": "[NN_LC_PCO]conv",
     "args": {"name": "other", "dur": 1, "list": [{"ph": "E"}]}},
    {"ph": "B", "pid": "app", "tid": "main", "ts": 1000, "name": "[NN_LA_PE]infer"},
    {"ph": "i", "pid": "app", "tid": "main", "ts": 1500, "name": "[NN_LA_PO]instant"},
    {"ph": "E", "pid": "app", "tid": "main", "ts": "5000"}])"));
  CHECK(summary.tables.at(0).self_time(cpu, compute) == 1.5005);
  CHECK(summary.tables.at(0).self_time(application, execution) == 2.4995);
}

TEST_CASE("Damage to a capture is reported") {
  const std::string cut = atrace_text(
      {{0}, {1, "[NN_LA_PO]a"}, {2, "[NN_LR_PC]b"}, {3, "[NN_LQ_PC]c"}, {4}, {5, "[NN_LD_PC]d"}, {9}});
  const TimingSummary summary = summarize(parse(cut + "demo [000] 1: tracing_mark_write: E\n"));
  CHECK(summary.warnings ==
        Words{"2 span(s) were left open at the end of the capture, and are counted up to there",
              "1 end(s) came with no span open, and are ignored",
              "1 span(s) have a tag with an unknown layer or phase, and are ignored",
              "1 event(s) could not be read, and are ignored"});
  CHECK(summary.tables[0].total_time() == 8);

  CHECK(tracing::mentions(error_of(""), "no markers"));
  CHECK(tracing::mentions(error_of(atrace_text({{0, "draw"}, {1}})), "no markers"));
  CHECK(tracing::mentions(error_of(R"({"traceEvents": [{"ph": )"), "not valid JSON"));
  CHECK(tracing::mentions(error_of("\xFF\xFE#"), "UTF-16"));
  CHECK(tracing::mentions(error_of("# weft trace version 2\n" + cut), "version 2"));
  CHECK(tracing::mentions(error_of(R"({"otherData": {"weft_trace_version": 2}})"), "version 2"));
  CHECK_THROWS_AS(load_trace("no such trace.txt"), FileError);
}

TEST_CASE("A recording reads back from both formats with the same times") {
  { const Span unseen(application, overall, "before"); }
  Recorder recorder;
  CHECK(is_recording());
  CHECK_THROWS_AS(Recorder(), InvalidArgument);
  {
    const Span whole(application, overall, "a \"name\"|with\n</script> \\ anything");
    const Span lookalike(driver, compilation, "ANeuralNetworksExecution_create");
    const auto now = SpanClock::now();
    const auto later = now + std::chrono::seconds(1);
    record_device_span({.device = "GPU #1", .name = "[NN_LA_PO]kernel\xFF", .begin = now, .end = later});
    record_device_span({.device = "GPU #1", .name = "overlapping", .begin = now, .end = later});
    std::vector<std::thread> workers;
    for (int worker = 0; worker < 4; ++worker) {
      workers.emplace_back([] {
        for (int tile = 0; tile < 500; ++tile) const Span span(cpu, compute, "tile");
      });
    }
    for (std::thread& worker : workers) worker.join();
  }
  const Trace trace = recorder.stop();
  CHECK_FALSE(is_recording());
  CHECK(trace.span_count() == 2004);
  const TimingSummary summary = summarize(trace);
  REQUIRE(summary.tables.size() == 1);
  CHECK(summary.tables[0].self_time(driver, compilation) > 0);
  CHECK(summary.tables[0].self_time(cpu, compute) > 0);
  for (const TraceFormat format : {TraceFormat::chrome, TraceFormat::atrace}) {
    const Trace read = parse(format_trace(trace, format));
    CHECK(read.span_count() == trace.span_count());
    CHECK(format_summary_json(summarize(read).tables.at(0)) == format_summary_json(summary.tables[0]));
  }
  const auto events = nlohmann::json::parse(format_trace(trace, TraceFormat::chrome))["traceEvents"];
  const auto names_device = [](const auto& event) {
    return event["ph"] == "M" && event["args"]["name"] == "GPU #1";
  };
  CHECK(std::count_if(events.begin(), events.end(), names_device) == 2);
}

TEST_CASE("Direct operator calls are traced") {
  Tensor<float> values({1000});
  Recorder recorder;
  Abs<float, Reference> magnitude{Reference{}};
  magnitude(values, values);
  const Trace trace = recorder.stop();
  CHECK(tracing::mentions(format_trace(trace, TraceFormat::atrace), "[NN_LC_PCO]Abs"));
  CHECK(summarize(trace).tables.at(0).self_time(cpu, compilation) > 0);
}

TEST_CASE("A full recorder drops later spans, says so, and still ends the outer ones") {
  Recorder recorder({.max_bytes = 4096});
  {
    const Span whole(application, overall, "run");
    for (int index = 0; index < 1000; ++index) const Span span(cpu, compute, detail::text("span ", index));
  }
  const Trace trace = recorder.stop();
  CHECK(trace.span_count() < 4096 / 32);
  CHECK(trace.span_count() + trace.dropped_span_count() == 1001);
  const Words warnings = summarize(trace).warnings;
  REQUIRE(warnings.size() == 1);
  CHECK(tracing::mentions(warnings[0], "the recorder was full"));
  CHECK(summarize(parse(format_trace(trace, TraceFormat::atrace))).warnings == warnings);
  CHECK(summarize(parse(format_trace(trace, TraceFormat::chrome))).warnings == warnings);
}

TEST_CASE("A span that outlives its recording leaves the next one alone") {
  std::optional<Span> survivor;
  {
    const Recorder first;
    survivor.emplace(application, overall, "first");
  }
  Recorder second;
  const Span open(application, overall, "second");
  survivor.reset();
  CHECK(tracing::mentions(summarize(second.stop()).warnings.at(0), "1 span(s) were left open"));
}

TEST_CASE("The layer table gives each layer's share and rate") {
  const std::vector<LayerProfile> layers{
      {"stem\n", "Conv2d", "[8] -> [4]", "cpu", "gemm", 3, 30'000'000, 100},
      {"größe", "Add", "[4] -> [4]", "opencl", "", 1, 0, 5'000'000}};
  CHECK(format_layers(layers) ==
        "#  Operator  Shapes      Backend  Kernel     ms   Share          Rate  Name\n"
        "0  Conv2d    [8] -> [4]  cpu      gemm    3.000   75.0%  20.0 GFLOP/s  stem\n"
        "1  Add       [4] -> [4]  opencl           1.000   25.0%   5.0 GB/s     größe\n"
        "   Total                                  4.000  100.0%  15.0 GFLOP/s\n");
}

}  // namespace
}  // namespace weft::test::profile_test
