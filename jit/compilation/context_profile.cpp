#include "jit/compilation/context_profile.h"

#include <algorithm>
#include <numeric>

#include "runtime/objects/loader.h"
#include "runtime/objects/method.h"

namespace tosca::jit {

namespace {

// With fewer runs, the interpreter's profile is the better guide.
constexpr uint32_t kLeastRuns = 16;

float sumOf(std::span<const uint32_t> counts) { return std::accumulate(counts.begin(), counts.end(), 0.0F); }

void quarter(uint32_t& count) { count = count / 4 + (count % 4 != 0 ? 1 : 0); }

}  // namespace

void ReceiverCounts::count(ReceiverCounts* counts, uint32_t type) { counts->add(fromLowAddress<Class>(type), 1); }

void ReceiverCounts::add(Class* type, uint32_t times) {
  for (int i = 0; i < kClasses; i++) {
    if (classes[i] == nullptr) classes[i] = type;
    if (classes[i] != type) continue;
    counts[i] += times;
    return;
  }
  others += times;
}

float ReceiverCounts::total() const { return sumOf(counts) + others; }

uint32_t* ContextProfile::counters(uint32_t bci, Row row, uint32_t length) {
  return counters_.try_emplace({bci, row}, length).first->second.data();
}

const ContextProfile* ContextProfile::findCallee(uint32_t bci, Method* method) const {
  const auto found = callees_.find({bci, method});
  return found != callees_.end() && found->second.entries >= kLeastRuns ? &found->second : nullptr;
}

std::span<const uint32_t> ContextProfile::findCounters(uint32_t bci, Row row) const {
  const auto found = counters_.find({bci, row});
  if (found == counters_.end() || sumOf(found->second) < kLeastRuns) return {};
  return found->second;
}

const ReceiverCounts* ContextProfile::findReceivers(uint32_t bci) const {
  const auto found = receivers_.find(bci);
  return found != receivers_.end() && found->second.total() >= kLeastRuns ? &found->second : nullptr;
}

bool ContextProfile::hasUnexploredCall(uint32_t leastRuns) const {
  for (const auto& [bci, call] : receivers_) {
    const uint32_t most = std::ranges::max(call.counts);
    if (call.isExplored || most < leastRuns || most <= call.total() / 2) continue;
    float inlined = 0;
    for (auto next = callees_.lower_bound({bci, nullptr}); next != callees_.lower_bound({bci + 1, nullptr}); ++next) {
      inlined += next->second.entries;
    }
    if (inlined < most / 2.0F) return true;
  }
  return std::ranges::any_of(callees_, [&](const auto& entry) { return entry.second.hasUnexploredCall(leastRuns); });
}

void ContextProfile::fade() {
  quarter(entries);
  for (auto& [place, row] : counters_) std::ranges::for_each(row, quarter);
  for (auto& [bci, call] : receivers_) {
    std::ranges::for_each(call.counts, quarter);
    quarter(call.others);
  }
  for (auto& [place, profile] : callees_) profile.fade();
}

void ContextProfile::forgetUnloading() {
  std::erase_if(callees_, [](const auto& entry) { return entry.first.second->version->loader->isUnloading(); });
  for (auto& [place, profile] : callees_) profile.forgetUnloading();
  for (auto& [bci, call] : receivers_) {
    ReceiverCounts kept{.others = call.others, .isExplored = call.isExplored};
    for (int i = 0; i < ReceiverCounts::kClasses; i++) {
      Class* type = call.classes[i];
      if (type != nullptr && !type->loader->isUnloading()) kept.add(type, call.counts[i]);
    }
    call = kept;
  }
}

}  // namespace tosca::jit
