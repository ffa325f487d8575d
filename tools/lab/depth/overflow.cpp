#include "tools/lab/depth/overflow.h"

#include <algorithm>
#include <set>

namespace tosca::lab {

namespace {

int64_t numberIn(const Json& object, const char* key) { return object.value(key, int64_t{0}); }

// One kind of frame, slot by slot from its top.
Json layoutOf(const Json& frame, int64_t slotBytes) {
  Json layout = {
      {"tier", frame["tier"]}, {"methods", frame["methods"]}, {"bci", frame["bci"]}, {"count", frame["count"]}};
  int64_t bytes = 0;
  auto add = [&](const char* key, int64_t more) {
    layout[key] = more;
    bytes += more;
  };
  add("argument_bytes", slotBytes * numberIn(frame, "arguments"));
  add("link_bytes", numberIn(frame, "link_bytes"));
  add("local_bytes", slotBytes * numberIn(frame, "locals"));
  add("operand_bytes", slotBytes * numberIn(frame, "operands"));
  // Only an interpreted frame that calls Java has nothing more under it. What C++ and compiled code take is measured.
  add("machine_bytes",
      frame.value("calls_java", false) ? 0 : numberIn(frame, "measured_bytes") / numberIn(frame, "count") - bytes);
  layout["bytes"] = bytes;
  layout["max_stack"] = frame.value("max_stack", Json());
  return layout;
}

}  // namespace

Json explainOverflow(const Json& overflow) {
  std::vector<Json> frames = overflow["frames"];
  std::ranges::sort(frames, {}, [](const Json& frame) { return numberIn(frame, "start"); });
  auto javaCount = [](const Json& frame) { return frame["methods"].empty() ? 0 : numberIn(frame, "count"); };
  const Json& commonest = *std::ranges::max_element(frames, {}, javaCount);
  if (javaCount(commonest) < 2) return nullptr;
  // What started the thread, or ran when the stack gave out, may also appear a few times.
  constexpr int64_t kRarest = 1000;
  auto recurs = [&](const Json& frame) { return numberIn(frame, "count") >= 2 + javaCount(commonest) / kRarest; };

  Json layouts;
  std::set<std::string> recurringMethods;
  int64_t recurring = 0;  // activations
  int64_t layoutBytes = 0;
  int64_t otherBytes = numberIn(frames[0], "start");
  int64_t margin = 0;
  bool isCompiled = false;
  for (const Json& frame : frames) {
    if (!recurs(frame)) {
      otherBytes += numberIn(frame, "measured_bytes");
      continue;
    }
    const Json& layout = layouts.emplace_back(layoutOf(frame, overflow["slot_bytes"]));
    recurringMethods.insert(frame["methods"].begin(), frame["methods"].end());
    recurring += numberIn(frame, "count") * std::ssize(frame["methods"]);
    layoutBytes += numberIn(frame, "count") * numberIn(layout, "bytes");
    isCompiled |= frame["tier"] == "compiled";
    // The last frame needs its arguments, its link and its reach, which may be more or less than a frame.
    if (frame.contains("reach")) {
      margin = std::max(margin, numberIn(layout, "argument_bytes") + numberIn(frame, "link_bytes") +
                                    numberIn(frame, "reach") - numberIn(layout, "bytes"));
    }
  }
  // The recurring methods also have frames that are stopped elsewhere, such as the very last.
  int64_t strays = 0;
  for (const Json& frame : frames) {
    for (const Json& method : frame["methods"]) {
      strays += !recurs(frame) && recurringMethods.contains(method) ? numberIn(frame, "count") : 0;
    }
  }

  int64_t room = numberIn(overflow, "stack_bytes") - numberIn(overflow, "guard_bytes") -
                 numberIn(overflow, "reserve_bytes") - otherBytes - margin;
  return {{"method", commonest["methods"].back()},
          {"depth", recurring + strays},
          {"predicted", isCompiled ? Json() : Json(room * recurring / layoutBytes + strays)},
          {"frame_bytes", layoutBytes % recurring == 0 ? Json(layoutBytes / recurring)
                                                       : Json(static_cast<double>(layoutBytes) / recurring)},
          {"stack_map",
           {{"bytes", overflow["stack_bytes"]},
            {"guard_bytes", overflow["guard_bytes"]},
            {"reserve_bytes", overflow["reserve_bytes"]},
            {"probe_bytes", margin},
            {"recursion_bytes", room},
            {"other_bytes", otherBytes}}},
          {"frames", layouts}};
}

}  // namespace tosca::lab
