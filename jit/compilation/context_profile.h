// What counting code (code/recompilation.h) finds out about a method, apart for each chain of inlined calls that leads
// to it. The interpreter's profile of HashMap.hash() has the keys of every map in the program; here, each call of
// get() in the compiled method has its own.
//
//   main ---- @12 HashMap.get ---- @2 HashMap.hash   receivers @9: String 5000
//        \--- @40 HashMap.get ---- @2 HashMap.hash   receivers @9: Point 4000
//
// Only the compiler's thread adds to a tree. Code counts into it without synchronising, so the counts are estimates,
// and nothing but speed rests on them.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "runtime/base/address_map.h"

namespace tosca {
struct Class;
struct Method;
}  // namespace tosca

namespace tosca::jit {

// Of one virtual call. It holds its classes weakly.
struct ReceiverCounts {
  static constexpr int kClasses = 8;

  // A leaf function.
  static void count(ReceiverCounts* counts, uint32_t type);

  void add(Class* type, uint32_t times);
  float total() const;

  Low<Class> classes[kClasses] = {};  // the first ones seen
  uint32_t counts[kClasses] = {};
  uint32_t others = 0;
  bool isExplored = false;  // counting code has been compiled with these counts at hand
};

class ContextProfile {
 public:
  // What a row of counters belongs to, and what it has.
  enum class Row : uint8_t {
    kBranch,  // taken, not taken
    kSwitch,  // for each case and the default; all that share a target count in the first of them
    kLoop,    // entries, rounds
  };

  // These three make what is not there yet. It stays at its address for as long as code can count in it.
  ContextProfile& callee(uint32_t bci, Method* method) { return callees_[{bci, method}]; }
  uint32_t* counters(uint32_t bci, Row row, uint32_t length);
  ReceiverCounts& receivers(uint32_t bci) { return receivers_[bci]; }

  // These give null or nothing for what has run too seldom to tell.
  const ContextProfile* findCallee(uint32_t bci, Method* method) const;
  std::span<const uint32_t> findCounters(uint32_t bci, Row row) const;
  const ReceiverCounts* findReceivers(uint32_t bci) const;

  // The rest are for the whole tree.

  // Whether some call that has run so often mostly has one class, whose method has had no chance to be counted here.
  bool hasUnexploredCall(uint32_t leastRuns) const;
  // Makes room for newer counts. What has happened stays on record.
  void fade();
  // With the world stopped, and after the code that mentions those classes has gone.
  void forgetUnloading();

  uint32_t entries = 0;

 private:
  std::map<std::pair<uint32_t, Method*>, ContextProfile> callees_;
  std::map<std::pair<uint32_t, Row>, std::vector<uint32_t>> counters_;
  std::map<uint32_t, ReceiverCounts> receivers_;
};

}  // namespace tosca::jit
