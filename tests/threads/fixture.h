// Threads without Java: they have no java.lang.Thread, and their objects are headers outside the heap.
#pragma once

#include <gtest/gtest.h>

#include <latch>

#include "runtime/threads/safepoint.h"

namespace tosca {

class ThreadsTest : public ::testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(self = attachThread(), nullptr); }
  void TearDown() override { detachThread(self); }

  using Body = FunctionRef<void(Thread*, int index)>;

  // Returns once all have run `body`.
  void runThreads(int count, Body body) {
    struct Shared {
      Body body;
      std::latch finished;
      std::atomic<int> next = 0;
    } shared{body, std::latch(count)};
    const auto run = [](Thread* thread, void* argument) {
      auto& all = *static_cast<Shared*>(argument);
      all.body(thread, all.next++);
      all.finished.count_down();
    };
    for (int i = 0; i < count; i++) {
      ASSERT_NE(startThread(self, nullptr, "test", size_t{256} << 10, run, &shared), nullptr);
    }
    SafeScope safe(self);
    shared.finished.wait();
  }

  Thread* self = nullptr;
};

}  // namespace tosca
