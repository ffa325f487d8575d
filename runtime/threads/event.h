// How a thread sleeps until another wakes it. Everything that blocks in the VM is a loop that tests a condition and
// then waits here, so a needless wake-up is harmless, and one that comes early is remembered.
#pragma once

#include <atomic>
#include <cstdint>

namespace tosca {

class Deadline {
 public:
  static Deadline never() { return {}; }
  static Deadline afterNanos(int64_t nanos);
  static Deadline afterMillis(int64_t millis);
  static Deadline atEpochMillis(int64_t millis);  // follows changes to the wall clock

  bool isNever() const { return nanos_ == INT64_MAX; }
  bool hasPassed() const;

 private:
  friend void futexWait(std::atomic<uint32_t>& word, uint32_t expected, Deadline deadline);

  int64_t nanos_ = INT64_MAX;
  bool isWallClock_ = false;
};

// Sleeps if `word` still holds `expected`, and may return early.
void futexWait(std::atomic<uint32_t>& word, uint32_t expected, Deadline deadline = Deadline::never());
void futexWakeAll(std::atomic<uint32_t>& word);

// One thread waits; any may signal.
class Event {
 public:
  void wait(Deadline deadline = Deadline::never());
  void signal() {
    if (state_.exchange(kSignalled) == kSleeping) futexWakeAll(state_);
  }

 private:
  static constexpr uint32_t kIdle = 0;
  static constexpr uint32_t kSignalled = 1;
  static constexpr uint32_t kSleeping = 2;

  void spin();

  std::atomic<uint32_t> state_ = kIdle;
  uint32_t futileWaits_ = 0;  // since spinning last paid
};

}  // namespace tosca
