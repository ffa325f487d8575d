#include "tools/lab/depth/depth_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "tools/lab/depth/cycles.h"
#include "tools/lab/depth/method_titles.h"
#include "tools/lab/depth/virtual_costs.h"

namespace tosca::lab {

namespace {

// The rows of one recursion: for each engine, one for each stack size at which it overflowed.
struct Recursion {
  std::string name;
  std::vector<std::vector<const Json*>> byEngine{};
  std::set<uint64_t> sizes{};
};

struct Part {
  const char* key;
  const char* title;
  int colour;
};
constexpr Part kStackParts[] = {{"guard_bytes", "guard", 5},
                                {"reserve_bytes", "reserve", 1},
                                {"probe_bytes", "probe", 4},
                                {"recursion_bytes", "recurring frames", 0},
                                {"other_bytes", "other frames", 3}};
constexpr Part kFrameParts[] = {{"argument_bytes", "arguments", 0},
                                {"link_bytes", "link", 1},
                                {"local_bytes", "other locals", 2},
                                {"operand_bytes", "operands", 4},
                                {"machine_bytes", "C++", 3}};

// Files of the first release lack some members.
Json memberOf(const Json& row, const char* key) { return row.value(key, Json()); }

bool hasOverflowed(const Json& row) { return row.value("overflowed", !row["depth"].is_null()); }

// A virtual thread's is its carrier's.
std::string stackText(const Json& row) { return (isVirtual(row) ? "virtual, on " : "") + sizeText(row["stack_bytes"]); }

MethodTitles titlesIn(const Json& rows) {
  std::set<std::string> methods;
  for (const Json& row : rows) {
    if (!row["method"].is_null()) methods.insert(row["method"].get<std::string>());
    for (const Json& share : memberOf(row, "cycle")) methods.insert(share["method"].get<std::string>());
    for (const Json& frame : memberOf(row, "frames")) {
      for (const Json& method : frame["methods"]) methods.insert(method.get<std::string>());
    }
  }
  return titlesOf(methods);
}

std::vector<Recursion> recursionsIn(const Json& rows, const MethodTitles& titles, bool isBuiltIn) {
  std::vector<Recursion> recursions;
  for (const Json& row : rows) {
    if (!hasOverflowed(row) || (!isBuiltIn && row["method"].is_null())) continue;
    const std::string name = isBuiltIn ? row["program"].get<std::string>() : titles.at(row["method"]);
    auto found = std::ranges::find(recursions, name, &Recursion::name);
    Recursion& recursion = found != recursions.end() ? *found : recursions.emplace_back(Recursion{name});
    auto& engines = recursion.byEngine;
    auto own = std::ranges::find_if(engines, [&](const auto& each) { return (*each[0])["engine"] == row["engine"]; });
    auto& ofEngine = own != engines.end() ? *own : engines.emplace_back();
    ofEngine.push_back(&row);
    std::ranges::sort(ofEngine, {}, [](const Json* each) {
      return std::pair(isVirtual(*each), (*each)["stack_bytes"].get<uint64_t>());
    });
    recursion.sizes.insert(row["stack_bytes"].get<uint64_t>());
  }
  return recursions;
}

std::string depthText(const Json& row) {
  if (row["depth"].is_null()) return "overflowed";
  if (row["depth_min"] == row["depth_max"]) return countText(row["depth"]);
  return countText(row["depth_min"]) + " to " + countText(row["depth_max"]);
}

std::string bytesText(const Json& bytes) {
  return bytes.is_number_float() ? fmt::format("{:.1f}", bytes.get<double>()) : countText(bytes);
}

double ratioOf(const Json& larger, const Json& smaller, const char* key) {
  return larger[key].get<double>() / smaller[key].get<double>();
}

// The row that tells most about the cycle: the deepest of the first engine that has listed its methods.
const Json* describedRow(const Recursion& recursion) {
  for (const auto& rows : recursion.byEngine) {
    if (rows.back()->contains("cycle")) return rows.back();
  }
  return nullptr;
}

// Where the recursion is, and what one round of it consists of.
void addCycle(Report& report, const Recursion& recursion, const Json& described, const MethodTitles& titles) {
  Strings threads;
  for (const auto& rows : recursion.byEngine) {
    for (const Json* row : rows) {
      const std::string thread = (*row)["thread"].is_null() ? "" : '"' + (*row)["thread"].get<std::string>() + '"';
      if (!thread.empty() && std::ranges::count(threads, thread) == 0) threads.push_back(thread);
    }
  }
  std::string place;
  if (threads.size() == 1)
    place = fmt::format("In the {}thread {}. ", isVirtual(described) ? "virtual " : "", threads[0]);
  if (threads.size() > 1) place = fmt::format("In several threads, such as {} and {}. ", threads[0], threads[1]);
  if (!described["caller"].is_null()) {
    place += fmt::format("Entered from {}. ", withoutDescriptor(described["caller"].get<std::string>()));
  }
  const Json& methods = described["cycle"];
  if (methods.size() == 1) return report.paragraph(place + "The method calls itself.");

  auto bytesOf = [](const Json& share) { return share["bytes"].is_null() ? 0.0 : share["bytes"].get<double>(); };
  double bytes = 0;
  for (const Json& share : methods) bytes += bytesOf(share);
  Table table{{"method, on " + described["engine"].get<std::string>(), "frames a round", "share of the bytes"}};
  for (const Json& share : methods) {
    constexpr double kRarest = 0.02;  // what is rarer only led into the cycle, or was the way that one round took
    const double perRound = share["frames"].get<double>() / described["rounds"].get<double>();
    if (perRound < kRarest) continue;
    table.rows.push_back({titles.at(share["method"]), fmt::format("{:.2f}", perRound),
                          bytes != 0 ? fmt::format("{:.1f}%", 100 * bytesOf(share) / bytes) : "-"});
  }
  const size_t rare = methods.size() - table.rows.size();
  report.paragraph(
      fmt::format("{}A cycle of {} {}{}. Each call of {} is one round, and the depth counts the frames of them all.",
                  place, table.rows.size(), table.rows.size() == 1 ? "method" : "methods",
                  rare != 0 ? fmt::format(", and {} more in a few of its rounds", rare) : "", recursion.name));
  report.table(table);
}

void addDepthCharts(Report& report, const Recursion& recursion, bool isBuiltIn) {
  std::map<std::pair<uint64_t, bool>, Chart> charts;
  double deepest = 0;
  for (const auto& rows : recursion.byEngine) {
    for (const Json* each : rows) {
      const Json& row = *each;
      if (row["depth"].is_null()) continue;
      deepest = std::max(deepest, row["depth_max"].get<double>());
      const bool standsApart = isBuiltIn && isVirtual(row);
      Chart& chart = charts[{row["stack_bytes"].get<uint64_t>(), standsApart}];
      chart.title = fmt::format("Depth of {} {} {}", recursion.name, standsApart ? "in a virtual thread, on" : "with",
                                sizeText(row["stack_bytes"]));
      chart.axisTitle = "frames";
      chart.whiskers = "least and greatest depth seen";
      chart.bars.push_back({row["engine"], row["depth"], depthText(row), colourOf(row["engine"], row["peer"]),
                            row["depth_min"], row["depth_max"]});
    }
  }
  std::vector<Chart> shown;
  for (const auto& [size, chart] : charts) shown.emplace_back(chart).scale = deepest;
  report.barCharts(shown);
}

void addDepths(Report& report, const Recursion& recursion, const MethodTitles& titles, bool isBuiltIn) {
  report.heading("Depth: " + recursion.name);
  const Json* described = describedRow(recursion);
  if (described != nullptr && !isBuiltIn) addCycle(report, recursion, *described, titles);
  const bool hasRounds = described != nullptr && (*described)["cycle"].size() > 1;

  Table table{{"engine", "stack"}};
  if (hasRounds) table.heading.emplace_back("rounds");
  table.heading.insert(table.heading.end(), {"depth", "predicted", "bytes a frame"});
  if (recursion.sizes.size() > 1) table.heading.push_back("times " + sizeText(*recursion.sizes.begin()) + "'s");
  auto isSteady = [](const Json& row) {
    return !row["depth"].is_null() && (row["depth_min"] == row["depth_max"] || !row["predicted"].is_null());
  };
  for (const auto& rows : recursion.byEngine) {
    const Json& first = *rows.front();
    for (const Json* each : rows) {
      const Json& row = *each;
      Row& line = table.rows.emplace_back(Row{row["engine"], stackText(row)});
      if (hasRounds) line.push_back(countText(memberOf(row, "rounds")));
      line.insert(line.end(), {depthText(row), countText(row["predicted"]), bytesText(row["frame_bytes"])});
      if (recursion.sizes.size() == 1) continue;
      const bool hasRatio =
          each != &first && first["stack_bytes"] == *recursion.sizes.begin() && isSteady(first) && isSteady(row);
      line.push_back(hasRatio ? fmt::format("{:.2f}", ratioOf(row, first, "depth")) : "-");
    }
  }
  report.table(table);
  addDepthCharts(report, recursion, isBuiltIn);
}

// What a reader of those tables may wonder at.
void explainDepths(Report& report, const Json& rows) {
  auto isAny = [&](auto holds) { return std::any_of(rows.begin(), rows.end(), holds); };
  if (isAny(isVirtual)) {
    report.paragraph(
        "A virtual thread runs on the stack of its carrier, a platform thread whose size -Xss sets. So that bounds its "
        "depth, less the carrier's own frames. On Tosca this always holds. HotSpot counts only the frames that are on "
        "the carrier, so there a recursion that yields on its way down can go deeper, until the heap is full.");
  }
  if (isAny([](const Json& row) { return row["depth_min"] != row["depth_max"]; })) {
    report.paragraph(
        "A range spans all the overflows seen, and the other figures are those of the median one. A handler may "
        "overflow again, a little sooner. With a compiler, depth depends on when compilation ends, since compiled "
        "frames have another size.");
  }
  if (isAny([](const Json& row) { return !row["frame_bytes"].is_null() && row["predicted"].is_null(); })) {
    report.paragraph(
        "The bytes of a frame are a mean over the recursion's calls. The compiler may inline a method in its caller, "
        "or in itself, and then several calls share one frame: so the mean can be less than the 16 bytes of a frame's "
        "link.");
  }
}

// The rows of the first engine whose frames the VM has told in full.
const std::vector<const Json*>* explainedRows(const Recursion& recursion) {
  auto isPredicted = [](const Json* row) { return !(*row)["predicted"].is_null(); };
  auto found = std::ranges::find_if(recursion.byEngine,
                                    [&](const auto& rows) { return std::ranges::all_of(rows, isPredicted); });
  return found != recursion.byEngine.end() ? &*found : nullptr;
}

// A table's row and a strip, of the same parts.
void addParts(Table& table, std::vector<Chart>& strips, const std::string& title, const Json& whole,
              std::span<const Part> parts) {
  Row& row = table.rows.emplace_back(Row{title});
  Chart& strip = strips.emplace_back(Chart{title});
  for (const Part& part : parts) {
    if (table.rows.size() == 1) table.heading.emplace_back(part.title);
    row.push_back(countText(whole[part.key]));
    if (whole[part.key] > 0) {
      strip.bars.push_back({part.title, whole[part.key], sizeText(whole[part.key]), part.colour});
    }
  }
}

void addStackMap(Report& report, const std::string& name, std::vector<const Json*> rows) {
  // Sizes are compared on one kind of thread.
  std::erase_if(rows, [kind = isVirtual(*rows[0])](const Json* row) { return isVirtual(*row) != kind; });
  Table table{{"stack"}};
  std::vector<Chart> strips;
  for (const Json* row : rows) {
    addParts(table, strips, sizeText((*row)["stack_map"]["bytes"]), (*row)["stack_map"], kStackParts);
  }
  const Json& small = *rows.front();
  const Json& large = *rows.back();
  report.heading(fmt::format("The stack in bytes, from low addresses to high: {} on {}", name,
                             small["engine"].get<std::string>()));
  report.table(table);
  report.strips(strips);
  if (isVirtual(small))
    report.paragraph("This is the stack of a carrier, whose own frames are among the other frames.");
  report.paragraph(
      "The stack grows towards the guard, which cannot be read. Each call reads past the reserve and the probe's "
      "distance below its frame, so native code always has the reserve to itself; when that read hits the guard, the "
      "caller gets a StackOverflowError. The other frames are those that started the thread and the recursion. The "
      "predicted depth is the room for recurring frames, divided by the bytes of one.");
  const Json& smallMap = small["stack_map"];
  const Json& largeMap = large["stack_map"];
  if (smallMap["bytes"] == largeMap["bytes"]) return;
  report.paragraph(fmt::format(
      "Why {:.3g} times the stack gives {:.2f} times the depth: {} bytes are spoken for, whatever the size. That "
      "leaves {} of {} but {} of {}, which is {:.2f} times the room.",
      ratioOf(largeMap, smallMap, "bytes"), ratioOf(large, small, "depth"),
      withCommas(smallMap["bytes"].get<double>() - smallMap["recursion_bytes"].get<double>()),
      sizeText(smallMap["recursion_bytes"]), sizeText(smallMap["bytes"]), sizeText(largeMap["recursion_bytes"]),
      sizeText(largeMap["bytes"]), ratioOf(largeMap, smallMap, "recursion_bytes")));
}

// From the top. A long run of slots of one kind is one row.
Table slotsOf(const Json& frame) {
  constexpr int kSlotBytes = 8;
  constexpr int kLongestRun = 4;
  Table table{{"address", "holds", "bytes"}, 2};
  int top = frame["argument_bytes"].get<int>() + frame["link_bytes"].get<int>();
  auto addRow = [&](const std::string& content, int bytes) {
    table.rows.push_back({fmt::format("fp{:+}", top -= bytes), content, withCommas(bytes)});
  };
  auto addRun = [&](const char* kind, const char* key) {
    int count = frame[key].get<int>() / kSlotBytes;
    if (count > kLongestRun) return addRow(fmt::format("{}s 1 to {}", kind, count), count * kSlotBytes);
    for (int i = 1; i <= count; i++) addRow(fmt::format("{} {}", kind, i), kSlotBytes);
  };
  addRun("argument", "argument_bytes");
  addRow("return address", kSlotBytes);
  addRow("caller's frame pointer", kSlotBytes);
  addRun("other local", "local_bytes");
  addRun("waiting operand", "operand_bytes");
  if (frame["machine_bytes"] != 0) addRow("frames of C++ or native code", frame["machine_bytes"]);
  return table;
}

void addFrames(Report& report, const std::vector<Recursion>& recursions, const MethodTitles& titles) {
  Table table{{"frame"}};
  std::vector<Chart> strips;
  std::vector<std::pair<std::string, Table>> slots;
  for (const Recursion& recursion : recursions) {
    const auto* rows = explainedRows(recursion);
    if (rows == nullptr) continue;
    for (const Json& frame : (*rows->back())["frames"]) {
      std::string title = frame["methods"].empty()
                              ? "(from C++ to Java)"
                              : fmt::format("{}, bci {}", titles.at(frame["methods"][0]), frame["bci"].dump());
      addParts(table, strips, title, frame, kFrameParts);
      if (frame["tier"] == "interpreted") slots.emplace_back(title, slotsOf(frame));
      table.rows.back().insert(table.rows.back().end(), {countText(frame["bytes"]), countText(frame["max_stack"])});
    }
  }
  table.heading.insert(table.heading.end(), {"in all", "max_stack"});
  report.heading("The recurring frames in bytes, from the top");
  report.table(table);
  report.strips(strips);
  report.paragraph(
      "Every value takes one slot of 8 bytes. The caller pushes the arguments, which become the first locals; the link "
      "is the return address and the caller's frame pointer. Every other local that max_locals allows for has its "
      "slot, used or not. Of the operand stack, only the values that wait under the call's arguments take room, since "
      "the next frame lies over the rest: max_stack costs nothing but a longer probe.");
  for (const auto& [title, listed] : slots) {
    if (&title != &slots[0].first) {
      report.foldedTable("Slot by slot: " + title, listed);
      continue;
    }
    report.paragraph("Slot by slot: " + title);
    report.table(listed);
  }
}

void addThreads(Report& report, const Json& threads) {
  auto megabytes = [](const Json& bytes) {
    return bytes.is_null() ? "-" : fmt::format("{:.1f}", bytes.get<double>() / (1 << 20));
  };
  Table table{{"VM", "stack", "threads", "reserved, MB", "resident, MB", "threads before OutOfMemoryError"}};
  std::vector<Chart> charts = {{.title = "Addresses reserved for parked threads", .axisTitle = "MB"},
                               {.title = "Memory that parked threads take", .axisTitle = "MB"},
                               {.title = "Threads before OutOfMemoryError", .axisTitle = "threads"}};
  for (const Json& costs : threads) {
    const Row& row =
        table.rows.emplace_back(Row{costs["engine"], sizeText(costs["stack_bytes"]), countText(costs["threads"]),
                                    megabytes(costs["reserved_bytes"]), megabytes(costs["resident_bytes"]),
                                    countText(costs["threads_before_oom"])});
    const char* keys[] = {"reserved_bytes", "resident_bytes", "threads_before_oom"};
    for (size_t i = 0; i < charts.size(); i++) {
      if (!costs[keys[i]].is_null()) {
        const double unit = charts[i].axisTitle == "MB" ? 1 << 20 : 1;
        charts[i].bars.push_back({row[0] + ", " + row[1], costs[keys[i]].get<double>() / unit, row[3 + i],
                                  costs["peer"].get<bool>() ? 3 : 0});
      }
    }
  }
  report.heading("What parked threads cost");
  report.table(table);
  report.paragraph(
      fmt::format("A stack's addresses are reserved at once, but a page takes memory only when it is touched. So a "
                  "smaller stack saves addresses, not memory. The last column is from a process whose address space is "
                  "capped at {} more than the idle VM's.",
                  sizeText(threads[0]["headroom_bytes"])));
  report.barCharts(charts);
}

// Each note once, with all that it applies to.
void addNotes(Report& report, const Json& rows) {
  std::map<std::string, Strings> places;
  for (const Json& row : rows) {
    if (row.value("note", Json()).is_null()) continue;
    const std::string place = fmt::format("{} with {}", row["engine"].get<std::string>(), sizeText(row["stack_bytes"]));
    if (Strings& where = places[row["note"]]; std::ranges::count(where, place) == 0) where.push_back(place);
  }
  for (const auto& [note, where] : places) report.paragraph(fmt::format("Note: {} ({}).", note, joined(where, ", ")));
}

void addSetting(Report& report, const Json& results) {
  Table table{{"engine", "flags"}, 2};
  for (const Json& row : results["rows"]) {
    const Row line = {row["engine"], row["flags"].empty() ? "none" : joined(row["flags"].get<Strings>())};
    if (std::ranges::count(table.rows, line) == 0) table.rows.push_back(line);
  }
  report.heading("The engines");
  report.table(table);
}

}  // namespace

Report depthReport(const Json& results) {
  const std::string program = results["program"];
  const Json rows = depthCsvRows(results);
  const bool isBuiltIn = results["arguments"].empty();
  Report report("Depth at overflow: " + program);
  report.paragraph(hostText(results));
  if (results.contains("unfinished")) {
    report.paragraph("These results are incomplete: " + results["unfinished"].get<std::string>());
  }
  if (std::none_of(rows.begin(), rows.end(), hasOverflowed)) {
    report.paragraph(fmt::format(
        "{} did not overflow its stack in any of these runs. That does not make a size safe on another JVM, whose "
        "frames may be larger: `tosca-lab stacks` finds the size that it needs on each. To see it overflow here, give "
        "it a deeper input, or a smaller --xss.",
        program));
  }
  const MethodTitles titles = titlesIn(rows);
  const std::vector<Recursion> recursions = recursionsIn(rows, titles, isBuiltIn);
  for (const Recursion& recursion : recursions) addDepths(report, recursion, titles, isBuiltIn);
  explainDepths(report, rows);
  addNotes(report, rows);
  if (auto explained = std::ranges::find_if(recursions, explainedRows); explained != recursions.end()) {
    addStackMap(report, explained->name, *explainedRows(*explained));
    addFrames(report, recursions, titles);
  }
  if (!results["threads"].empty()) addThreads(report, results["threads"]);
  addNotes(report, results["threads"]);
  addVirtualCosts(report, results);
  if (memberOf(results, "has_virtual_threads") == false && (isBuiltIn || !results["threads"].empty())) {
    report.paragraph("Virtual threads are left out, since they need JDK 21 or 25. Set JAVA_HOME to one of those.");
  }
  addSetting(report, results);
  return report;
}

Json depthCsvRows(const Json& results) {
  Json rows = results["rows"];
  for (const Json& row : memberOf(results, "virtual_rows")) rows.push_back(row);
  return rows;
}

}  // namespace tosca::lab
