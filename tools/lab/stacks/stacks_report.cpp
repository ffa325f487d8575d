#include "tools/lab/stacks/stacks_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "tools/lab/depth/cycles.h"
#include "tools/lab/depth/method_titles.h"
#include "tools/lab/depth/virtual_costs.h"
#include "tools/lab/experiment/experiment.h"
#include "tools/lab/stacks/hotspot_model.h"

namespace tosca::lab {

namespace {

constexpr size_t kMostShownPools = 20;
constexpr size_t kMostShownTraces = 20;
// The terminal gets this many frames at each end of a run of frames that do not recur.
constexpr size_t kFramesAtEachEnd = 4;
constexpr size_t kMostShownMethods = 12;

std::string textAt(const Json& object, const char* key) { return object[key].get<std::string>(); }

// Never less than it is, since someone may hand it to -Xss.
std::string kilobytes(const Json& bytes) {
  return bytes.is_null() ? "-" : withCommas(std::ceil(bytes.get<double>() / 1024)) + " KB";
}

std::string plural(int64_t count, const char* noun) {
  return fmt::format("{} {}{}", withCommas(count), noun, count == 1 ? "" : "s");
}

bool isOfProcess(const Json& results) { return results.contains("process"); }

bool hasVirtualThreads(const Json& results) {
  return std::any_of(results["pools"].begin(), results["pools"].end(), isVirtual);
}

// In the unit that suits it.
std::string amountText(const Json& bytes) {
  const double megabytes = bytes.is_null() ? 0 : bytes.get<double>() / (1 << 20);
  return megabytes < 10 ? kilobytes(bytes) : withCommas(std::round(megabytes)) + " MB";
}

// ---- The verdict ----

std::string savingText(const Json& results) {
  const Json& smallest = results["verdicts"].front();
  const Json& largest = results["verdicts"].back();
  return fmt::format(
      "For {} alive at once, {} in place of {} saves {} of address space. It saves next to no memory, since a page of "
      "stack takes none until it is used.",
      plural(results["most_threads"], hasVirtualThreads(results) ? "platform thread" : "thread"),
      sizeText(smallest["stack_bytes"]), sizeText(largest["stack_bytes"]), amountText(smallest["saved_bytes"]));
}

void addVerdicts(Report& report, const Json& results) {
  report.heading("Verdict");
  for (const Json& verdict : results["verdicts"]) report.paragraph(verdictText(verdict));
  const auto needsMore = [](const Json& verdict) { return verdict["needed_bytes"] > hotspot::kLeastXssBytes; };
  if (!isOfProcess(results) && std::any_of(results["verdicts"].begin(), results["verdicts"].end(), needsMore)) {
    report.paragraph(
        "What it needed is not yet a safe size, since compiled frames can be larger. --xss judges any size.");
  }
  if (hasVirtualThreads(results)) {
    report.paragraph("That covers its virtual threads: each runs on the stack of a carrier, whose size -Xss sets.");
  }
  if (results["verdicts"].size() > 1) report.paragraph(savingText(results));
  for (const Json& note : results["notes"]) report.paragraph(note);
}

// ---- The search ----

void addSmallest(Report& report, const Json& results) {
  if (results["smallest"].empty()) return;
  report.heading("The smallest -Xss, found by running");
  Table table = {{"engine", "flags", "passes with", "overflows with", "runs"}, 2};
  Chart chart = {.title = "The smallest -Xss that passed", .axisTitle = "KB"};
  Strings remarks;
  for (const Json& row : results["smallest"]) {
    const std::string engine = row["engine"];
    const Json& passed = row["stack_bytes"];
    std::string overflowed = kilobytes(row["overflow_bytes"]);
    if (row["overflow_bytes"].is_null() && !passed.is_null()) {
      overflowed = passed == row["least_bytes"] ? "no legal size" : "less passed too";
    }
    table.rows.push_back(
        {engine, joined(row["flags"].get<Strings>()), kilobytes(passed), overflowed, countText(row["runs"])});
    if (!passed.is_null()) {
      chart.bars.push_back({engine, passed.get<double>() / 1024, kilobytes(passed), colourOf(engine, row["peer"])});
    }
    if (!row["note"].is_null()) remarks.push_back(fmt::format("No answer on {}: {}", engine, textAt(row, "note")));
    if (row["erratic"] == true) {
      remarks.push_back(fmt::format("On {} one size both passed and overflowed, so leave it a wide margin.", engine));
    }
  }
  for (const Json& check : results["compiled_checks"]) {
    if (!check["note"].is_null()) continue;
    remarks.push_back(fmt::format("With every method compiled by C1, {} {} with {}.", textAt(check, "engine"),
                                  check["passed"] == true ? "passes" : "overflows", kilobytes(check["tried_bytes"])));
  }
  report.table(table);
  report.paragraph(
      "An overflow counts even if the program catches it. With a compiler, the need depends on when that arrives. It "
      "may come too late, so no size below the interpreter's counts as passing. Its frames can be larger still.");
  for (const std::string& remark : remarks) report.paragraph(remark);
  report.barCharts({chart});
}

// ---- Threads ----

const Json* largestCycleIn(const Json& trace) {
  const Json* largest = nullptr;
  for (const Json& stretch : trace) {
    if (stretch["rounds"] == 1) continue;
    if (largest == nullptr || stretch["hotspot_bytes"] > (*largest)["hotspot_bytes"]) largest = &stretch;
  }
  return largest;
}

MethodTitles titlesIn(const Json& trace) {
  std::set<std::string> methods;
  for (const Json& stretch : trace) {
    methods.insert(textAt(stretch, "method"));
    for (const Json& member : stretch.value("methods", Json::array())) methods.insert(textAt(member, "method"));
  }
  return titlesOf(methods);
}

// Calls action(pool, its deepest thread), for the deepest pools.
template <typename Action>
void forEachPool(const Json& results, size_t most, Action action) {
  const Json& threads = results["threads"];
  for (size_t i = 0; i < std::min(most, results["pools"].size()); i++) {
    const Json& pool = results["pools"][i];
    const auto isMember = [&](const Json& thread) {
      return thread["pool"] == pool["name"] && isVirtual(thread) == isVirtual(pool);
    };
    const auto deepest = std::find_if(threads.begin(), threads.end(), isMember);
    if (deepest != threads.end()) action(pool, *deepest);
  }
}

std::string poolName(const Json& pool) { return pool[pool["threads"] == 1 ? "deepest" : "name"]; }

Row headingOfThreads(const Json& results, const char* first) {
  if (isOfProcess(results)) return {first, "threads", "peak", "of room for", "needs -Xss", "resident"};
  return {first, "threads", "frames", "peak on Tosca", "on HotSpot", "HotSpot's -Xss"};
}

// `peakBytes` may be another thread's of the pool.
Row rowOfThreads(const Json& results, std::string name, const Json& count, const Json& peakBytes, const Json& thread) {
  if (isOfProcess(results)) {
    return {name,
            countText(count),
            kilobytes(peakBytes),
            kilobytes(thread["room_bytes"]),
            kilobytes(thread["xss_bytes"]),
            kilobytes(thread["resident_bytes"])};
  }
  if (!thread["own_stack_bytes"].is_null())
    name += fmt::format(" (has its own {})", kilobytes(thread["own_stack_bytes"]));
  if (isVirtual(thread)) name += " (virtual)";
  const std::string over = thread["overflows"] != 0 ? "over " : "";
  return {name,
          countText(count),
          countText(thread["frames"]),
          over + kilobytes(peakBytes),
          over + kilobytes(thread["hotspot_bytes"]),
          over + kilobytes(thread["hotspot_xss_bytes"])};
}

std::string explanationOfThreads(const Json& results) {
  const std::string zones = sizeText(hotspot::kZoneBytes);
  if (isOfProcess(results)) {
    return fmt::format(
        "A row is of its deepest thread. A peak is the lowest page that the thread has touched, less the {} that "
        "the VM touches ahead. {} of every stack are kept from Java frames, and the least -Xss is {}. Linux keeps "
        "only 15 bytes of a name.",
        sizeText(hotspot::kShadowBytes), zones, sizeText(hotspot::kLeastXssBytes));
  }
  return fmt::format(
      "A row is of its deepest thread; those that have ended count. HotSpot's figures come from a model of its "
      "interpreter; its compiled frames can be larger. -Xss also holds {} of guard and shadow zones, and is at least "
      "{}.{}",
      zones, sizeText(hotspot::kLeastXssBytes),
      hasVirtualThreads(results) ? " A virtual thread's peak includes its carrier's frames, and a carrier's own row "
                                   "leaves out what it carried. One without a name is called by its id."
                                 : "");
}

void addThreads(Report& report, const Json& results) {
  report.heading("The most stack that each thread used");
  Table pools = {headingOfThreads(results, "thread or pool")};
  Chart chart = {.title = isOfProcess(results) ? "Peak use" : "Peak use in HotSpot's interpreter, by the model",
                 .axisTitle = "KB"};
  forEachPool(results, kMostShownPools, [&](const Json& pool, const Json& thread) {
    pools.rows.push_back(rowOfThreads(results, poolName(pool), pool["threads"], pool["peak_bytes"], thread));
    const Json& bytes = thread[isOfProcess(results) ? "peak_bytes" : "hotspot_bytes"];
    chart.bars.push_back({poolName(pool), bytes.get<double>() / 1024, kilobytes(bytes)});
  });
  report.table(pools);
  if (const size_t left = results["pools"].size() - pools.rows.size(); left != 0) {
    report.paragraph(fmt::format("Left out, and no deeper: {} more. --json has them.", withCommas(left)));
  }
  report.paragraph(explanationOfThreads(results));
  report.barCharts({chart});

  if (results["threads"].size() == pools.rows.size()) return;
  Table threads = {headingOfThreads(results, "thread")};
  for (const Json& thread : results["threads"]) {
    threads.rows.push_back(rowOfThreads(results, thread["name"], 1, thread["peak_bytes"], thread));
  }
  report.foldedTable(threads.rows.size() == results["thread_count"]
                         ? "Each thread"
                         : fmt::format("{} of {}: the deepest, and one of each other pool",
                                       withCommas(threads.rows.size()), plural(results["thread_count"], "thread")),
                     threads);
}

// ---- Platform or virtual ----

void addCosts(Report& report, const Json& results) {
  if (!results.contains("costs")) return;
  Table table = {{"threads", "most at once"}};
  for (const Json& verdict : results["verdicts"]) table.heading.push_back("with " + sizeText(verdict["stack_bytes"]));
  table.heading.insert(table.heading.end(), {"as virtual, on Tosca", "on HotSpot"});
  for (const Json& costs : results["costs"]) {
    Row& row =
        table.rows.emplace_back(Row{isVirtual(costs) ? "virtual" : "platform", countText(costs["most_threads"])});
    for (const Json& verdict : results["verdicts"]) {
      row.push_back(amountText(verdict["stack_bytes"].get<int64_t>() * costs["most_threads"].get<int64_t>()));
    }
    for (const char* key : {"frame_bytes", "hotspot_frame_bytes"}) {
      row.push_back((isVirtual(costs) ? "" : "up to ") + amountText(costs[key]));
    }
  }
  report.heading("Stacks of a fixed size, or virtual threads");
  report.table(table);
  report.paragraph(fmt::format(
      "Under each size are the addresses that so many platform threads reserve. Virtual threads, which need JDK 21 or "
      "25, reserve none: while they wait, their frames are in the heap. The last two columns are those frames, "
      "interpreted, and for HotSpot by the model. The platform threads would take that much if all waited at their "
      "deepest.{} Each also has some hundred bytes of objects, which `tosca-lab depth` measures.",
      hasVirtualThreads(results) ? " For the virtual threads it is the most that was in the heap at one time." : ""));
}

// ---- Traces ----

// Innermost first, as Java prints them. Unless it `isWhole`, lesser rows are summed.
class TraceTable {
 public:
  TraceTable(const Json& trace, const char* shareKey, bool isWhole)
      : titles_(titlesIn(trace)), shareKey_(shareKey), isWhole_(isWhole) {
    for (const Json& stretch : trace) totalBytes_ += stretch[shareKey].get<int64_t>();
    std::vector<Json> singles;
    for (auto stretch = trace.rbegin(); stretch != trace.rend(); ++stretch) {
      if ((*stretch)["rounds"] == 1) {
        singles.push_back(*stretch);
        continue;
      }
      addRows("", std::exchange(singles, {}), kFramesAtEachEnd, kFramesAtEachEnd);
      addCycle(*stretch);
    }
    addRows("", singles, kFramesAtEachEnd, kFramesAtEachEnd);
  }

  Table table = {{"method", "frames", "bytes on Tosca", "on HotSpot", "share"}};
  bool isCut = false;

 private:
  // A line tells overloads apart too.
  std::string methodText(const Json& row) const {
    const std::string method = row["method"];
    return row.contains("line") ? fmt::format("{}:{}", withoutDescriptor(method), row["line"].dump())
                                : titles_.at(method);
  }

  void addCycle(const Json& cycle) {
    addRow(fmt::format("{} of {}", plural(cycle["rounds"], "round"), methodText(cycle)), cycle);
    std::vector<Json> methods = cycle["methods"];
    if (methods.size() == 1) return;
    std::ranges::stable_sort(methods, std::greater(), [&](const Json& row) { return row[shareKey_].get<int64_t>(); });
    addRows("| ", methods, kMostShownMethods, 0);
  }

  void addRows(const std::string& indent, const std::vector<Json>& rows, size_t first, size_t last) {
    const bool cuts = !isWhole_ && rows.size() > first + last + 1;
    isCut |= cuts;
    Json rest = {{"frames", 0}, {"bytes", 0}, {"hotspot_bytes", 0}};
    for (size_t i = 0; i < rows.size(); i++) {
      if (!cuts || i < first || i >= rows.size() - last) {
        addRow(indent + methodText(rows[i]), rows[i]);
        continue;
      }
      for (const auto& [key, sum] : rest.items()) sum = sum.get<int64_t>() + rows[i][key].get<int64_t>();
      if (i + 1 == rows.size() - last) addRow(fmt::format("{}... {} more methods", indent, i + 1 - first), rest);
    }
  }

  void addRow(const std::string& name, const Json& row) {
    table.rows.push_back(
        {name, countText(row["frames"]), countText(row["bytes"]), countText(row["hotspot_bytes"]),
         fmt::format("{:.1f}%", 100 * row[shareKey_].get<double>() / static_cast<double>(totalBytes_))});
  }

  MethodTitles titles_;
  const char* shareKey_;
  bool isWhole_;
  int64_t totalBytes_ = 0;
};

void addTraces(Report& report, const Json& results) {
  if (isOfProcess(results)) return;
  const Json& deepest = results["threads"][0];
  report.heading(
      fmt::format("{}\"{}\" at its deepest", isVirtual(deepest) ? "The virtual thread " : "", textAt(deepest, "name")));
  const TraceTable shown(deepest["trace"], "hotspot_bytes", false);
  report.table(shown.table);
  report.paragraph(
      "The innermost frame is first, and shares are of HotSpot's bytes. Where the VM calls Java, its own frames count "
      "towards the method that it calls.");
  if (deepest.contains("tosca_trace")) {
    report.paragraph(
        "With Tosca's smaller frames it was deepest at another moment. These shares are of Tosca's bytes.");
    report.table(TraceTable(deepest["tosca_trace"], "bytes", false).table);
  }
  forEachPool(results, kMostShownTraces, [&](const Json& /*pool*/, const Json& thread) {
    if (&thread == &deepest && !shown.isCut) return;
    report.foldedTable(fmt::format("The whole trace of \"{}\"", textAt(thread, "name")),
                       TraceTable(thread["trace"], "hotspot_bytes", true).table);
  });
}

}  // namespace

std::string verdictText(const Json& verdict) {
  const std::string size = sizeText(verdict["stack_bytes"]);
  const std::string reason = verdict["reason"];
  const Json& needed = verdict["needed_bytes"];
  if (verdict["verdict"] == "safe") {
    return fmt::format("{} is safe {}. It needed {}, which leaves {} to spare.", size, reason, kilobytes(needed),
                       withCommas(std::floor(verdict["margin_bytes"].get<double>() / 1024)) + " KB");
  }
  if (verdict["verdict"] == "unknown") {
    const std::string thread =
        verdict["thread"].is_null() ? "" : fmt::format(" in thread \"{}\"", textAt(verdict, "thread"));
    return fmt::format("{} cannot be judged{}: {}.", size, thread, reason);
  }
  const bool isClause = verdict["basis"] == "recording" || verdict["basis"] == "pages";
  return fmt::format("{} overflows in thread \"{}\"{} {}.{}", size, textAt(verdict, "thread"), isClause ? ":" : "",
                     reason, needed.is_null() ? "" : fmt::format(" It needs at least {}.", kilobytes(needed)));
}

Report stacksReport(const Json& results) {
  const bool isProcess = isOfProcess(results);
  Report report("Stacks of " + (isProcess ? "process " + results["process"].dump() : textAt(results, "program")));
  if (isProcess) report.paragraph(fmt::format("{}: {}", textAt(results, "vm"), textAt(results, "program")));
  addVerdicts(report, results);
  addSmallest(report, results);
  addThreads(report, results);
  addCosts(report, results);
  addTraces(report, results);
  report.paragraph(hostText(results));
  return report;
}

Json stacksCsvRows(const Json& results) {
  Json rows = results["threads"];
  for (Json& row : rows) {
    const Json* cycle = largestCycleIn(row["trace"]);
    const Json recursion = {{"recursion", cycle != nullptr ? (*cycle)["method"] : Json()},
                            {"rounds", cycle != nullptr ? (*cycle)["rounds"] : Json()}};
    if (!isOfProcess(results)) row.update(recursion);
  }
  return rows;
}

}  // namespace tosca::lab
