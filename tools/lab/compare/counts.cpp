#include "tools/lab/compare/counts.h"

#include <fnmatch.h>

#include <algorithm>

namespace tosca::lab {

namespace {

constexpr const char* kTotals[] = {"bytecodes",   "dispatches",     "operand_loads",     "operand_stores",
                                   "code_bytes",  "bytecode_bytes", "inline_cache_hits", "inline_cache_misses",
                                   "resolutions", "bookkeeping"};

void addNumbers(Json& sums, const Json& more) {
  for (const char* key : kTotals) {
    if (!more.contains(key)) continue;
    Json& sum = sums[key];
    sum = (sum.is_null() ? 0 : sum.get<uint64_t>()) + more[key].get<uint64_t>();
  }
}

Json totalsOf(const Json& value) {
  Json totals;
  for (const char* key : kTotals) totals[key] = value;
  return totals;
}

// The largest first.
Json listOf(const std::map<std::string, Json>& sums, const char* nameKey, const char* sortKey, size_t most = SIZE_MAX) {
  std::vector<Json> items;
  for (const auto& [name, numbers] : sums) items.emplace_back(Json{{nameKey, name}}).update(numbers);
  std::ranges::stable_sort(items, std::greater(), [&](const Json& item) { return item[sortKey].get<uint64_t>(); });
  items.resize(std::min(items.size(), most));
  return items;
}

}  // namespace

bool Counts::selects(const std::string& holder, const std::string& name, const std::string& descriptor) const {
  std::string qualified = holder + "." + name;
  std::string simple = qualified.substr(holder.rfind('.') + 1);
  for (const std::string& pattern : patterns_) {
    for (const std::string& spelling : {qualified, simple, qualified + descriptor, simple + descriptor}) {
      if (pattern == spelling || fnmatch(pattern.c_str(), spelling.c_str(), 0) == 0) return true;
    }
  }
  return patterns_.empty();
}

void Counts::add(const Json& countsFile) {
  for (const Json& method : countsFile["methods"]) {
    std::string holder = method["class"];
    holder = holder.substr(0, holder.find("/0x"));  // a hidden class's address changes from run to run
    std::string name = method["name"];
    std::string descriptor = method["descriptor"];
    if (!selects(holder, name, descriptor)) continue;
    Json& sums = methods_[holder + "." + name + descriptor];
    sums["jdk"] = method["jdk"];
    addNumbers(sums, method);
    for (const auto& [opcode, numbers] : method["opcodes"].items()) addNumbers(opcodes_[opcode], numbers);
    for (const auto& [pair, count] : method["pairs"].items()) addNumbers(pairs_[pair], {{"bytecodes", count}});
    for (const auto& [form, count] : method["instructions"].items()) {
      addNumbers(instructions_[form], {{"dispatches", count}});
    }
  }
}

Json Counts::json() const {
  constexpr size_t kCommonest = 50;
  Json all = totalsOf(0);
  all["user"] = all["jdk"] = totalsOf(0);
  for (const auto& [name, method] : methods_) {
    addNumbers(all, method);
    addNumbers(all[method["jdk"].get<bool>() ? "jdk" : "user"], method);
  }
  all["methods"] = listOf(methods_, "method", "bytecodes");
  all["opcodes"] = listOf(opcodes_, "opcode", "bytecodes");
  all["pairs"] = listOf(pairs_, "pair", "bytecodes", kCommonest);
  all["instructions_by_form"] = listOf(instructions_, "form", "dispatches", kCommonest);
  return all;
}

Json Counts::nulls() { return totalsOf(nullptr); }

}  // namespace tosca::lab
