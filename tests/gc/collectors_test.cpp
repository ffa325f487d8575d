// What every collector promises, beyond the random graphs and the references.
#include <sys/mman.h>

#include <map>
#include <random>
#include <utility>

#include "tests/gc/test_runtime.h"

namespace tosca::gc {
namespace {

class EachCollector : public testing::TestWithParam<Choice> {
 protected:
  TestRuntime runtime{GetParam().applyTo({.maxBytes = 32 * kMegabyte, .verify = true})};
};
INSTANTIATE_TEST_SUITE_P(Collectors, EachCollector, testing::ValuesIn(kChoices), testing::PrintToStringParamName());

TEST_P(EachCollector, FillsItsUsableBytesAndRecovers) {
  Object*& list = runtime.root(nullptr);
  for (int round = 0; round < 2; round++) {
    EXPECT_GT(runtime.growList(list, SIZE_MAX), runtime.heap->usableBytes() * 97 / 100);
    EXPECT_EQ(runtime.reports.back().kind, CollectionKind::kFullClearingSoftReferences);
    list = nullptr;
  }
  EXPECT_NE(runtime.newArray(runtime.bytes, runtime.heap->usableBytes() * 9 / 10), nullptr);
}

TEST_P(EachCollector, KeepsAReserveWhenEveryCrumbIsEaten) {
  Object*& list = runtime.root(nullptr);
  runtime.growList(list, SIZE_MAX);
  list = nullptr;
  while (runtime.growList(list, SIZE_MAX) != 0) continue;
  runtime.heap->lendReserve(runtime.buffer);
  EXPECT_GT(runtime.growList(list, SIZE_MAX), 4 * kKilobyte);
}

TEST_P(EachCollector, ReportsPhasesThatAddUp) {
  runtime.growList(runtime.root(nullptr), kMegabyte);
  runtime.allocateGarbage(40 * kMegabyte);
  runtime.heap->collect(CollectionKind::kFull);
  for (const CollectionReport& report : runtime.reports) {
    uint64_t nanos = 0;
    for (const Phase& phase : report.phases) nanos += phase.nanos;
    EXPECT_EQ(nanos, report.pauseNanos);
    EXPECT_LT(report.after.used(), report.before.used());
    EXPECT_EQ(report.threads, GetParam().threads);
  }
  EXPECT_EQ(runtime.reports.back().after.used(), kMegabyte);
}

TEST_P(EachCollector, TellsAWatcherOfEachLiveObject) {
  struct Watcher final : StepWatcher {
    void phaseBegan(const char* /*name*/) override {}
    void following(const void* /*slot*/) override {}
    void marked(const Object* object) override { places.emplace(object, object); }
    void moved(const Object* from, const Object* to) override { places[from] = to; }
    void freed(const Object* object) override { EXPECT_FALSE(places.contains(object)); }
    std::map<const Object*, const Object*> places;
  } watcher;
  runtime.newNode();
  Object*& parent = runtime.root(runtime.newNode());
  Object* child = runtime.newNode();
  storeReference(parent, kFar, child);
  const Object* oldParent = parent;
  runtime.watcher = &watcher;
  runtime.heap->collect(CollectionKind::kFull);
  EXPECT_EQ(watcher.places, (decltype(watcher.places){{oldParent, parent}, {child, loadReference(parent, kFar)}}));
}

// Large enough for threads to steal from each other, to race for shared objects, and to wait for room.
TEST_P(EachCollector, KeepsALargeSharedGraph) {
  constexpr size_t kNodes = 150'000;
  std::mt19937 random(1);
  Object*& all = runtime.root(runtime.newArray(runtime.objects, kNodes));
  const auto nodeAt = [&](size_t index) { return loadReference(all, elementOffset(index)); };
  std::vector<uint64_t> farNumbers(kNodes);
  for (int round = 0; round < 4; round++) {
    for (size_t index = 0; index < kNodes; index++) {
      if (round != 0 && random() % 3 != 0) continue;
      Object* node = runtime.newNode(index);
      storeReference(all, elementOffset(index), node);
      farNumbers[index] = random() % (index + 1);
      storeReference(node, kFar, nodeAt(farNumbers[index]));
    }
    runtime.heap->collect(CollectionKind::kPartial);
    if (round % 2 == 1) runtime.heap->collect(CollectionKind::kFull);
    for (size_t index = 0; index < kNodes; index++) {
      ASSERT_EQ(numberOf(nodeAt(index)), index);
      ASSERT_EQ(numberOf(loadReference(nodeAt(index), kFar)), farNumbers[index]);
      ASSERT_TRUE(round != 0 || loadReference(nodeAt(index), kFar) == nodeAt(farNumbers[index])) << "copied twice";
    }
  }
}

TEST_P(EachCollector, PutsObjectsWhereTheirLikeHaveDied) {
  Object*& list = runtime.root(nullptr);
  const size_t bytes = runtime.growList(list, SIZE_MAX);
  for (Object* link = list; link != nullptr; link = loadReference(link, kLeft)) {
    if (Object* dropped = loadReference(link, kLeft)) storeReference(link, kLeft, loadReference(dropped, kLeft));
  }
  EXPECT_GT(runtime.growList(list, SIZE_MAX), bytes * 45 / 100);
}

// A search that passed the small holes each time would not end within the test's time limit.
TEST(MarkSweep, TakesTheHolesThatFitAmongManyThatDoNot) {
  constexpr size_t kFitting = 200'000;
  TestRuntime runtime(Config{.collector = "marksweep", .maxBytes = 64 * kMegabyte});
  Object*& list = runtime.root(nullptr);
  Object*& doomed = runtime.root(nullptr);
  for (size_t count = 0; runtime.growList(list, kNodeBytes) != 0; count++) {
    Object* array = runtime.newArray(runtime.objects, count < kFitting ? 10 : 4);
    if (array == nullptr) break;
    storeReference(array, elementOffset(0), std::exchange(doomed, array));
  }
  doomed = nullptr;
  runtime.heap->collect(CollectionKind::kFull);
  runtime.reports.clear();
  for (size_t count = 0; count < kFitting * 9 / 10; count++) ASSERT_NE(runtime.newArray(runtime.objects, 8), nullptr);
  EXPECT_TRUE(runtime.reports.empty() && runtime.heap->verify());
}

TEST(MarkSweep, LeavesTheOnlyGapToAnArray) {
  constexpr size_t kLength = 9000;
  TestRuntime runtime(Config{.collector = "marksweep", .maxBytes = 4 * kMegabyte, .verify = true});
  Object*& array = runtime.root(runtime.newArray(runtime.bytes, kLength));
  Object*& list = runtime.root(nullptr);
  runtime.growList(list, SIZE_MAX);
  while (runtime.growList(list, SIZE_MAX) != 0) continue;
  for (Object* link = list; link != nullptr; link = loadReference(link, kLeft)) {
    if (Object* dropped = loadReference(link, kLeft)) storeReference(link, kLeft, loadReference(dropped, kLeft));
  }
  array = nullptr;
  EXPECT_NE(runtime.newArray(runtime.bytes, 6000), nullptr);
}

TEST(MarkSweep, KeepsRoomForALargeArrayAmongStrewnSurvivors) {
  TestRuntime runtime(Config{.collector = "marksweep", .maxBytes = 16 * kMegabyte});
  Object*& list = runtime.root(nullptr);
  for (int count = 0; count < 1000; count++) {
    runtime.growList(list, kKilobyte);
    runtime.allocateGarbage(40 * kKilobyte);
  }
  EXPECT_NE(runtime.newArray(runtime.bytes, 6 * kMegabyte), nullptr);
}

TEST(MarkSweep, ReturnsThePagesUnderALiveObject) {
  TestRuntime runtime(Config{.collector = "marksweep", .maxBytes = 256 * kMegabyte});
  constexpr size_t kLength = 64 * kMegabyte;
  Object*& array = runtime.root(runtime.newArray(runtime.bytes, kLength));
  ASSERT_GT(runtime.root(runtime.newArray(runtime.bytes, kMegabyte)), array);
  void* late = reinterpret_cast<void*>(roundDown(addressOf(array) + kLength / 4 * 3, kPageBytes));
  const auto isResident = [late] {
    unsigned char state = 0;
    return mincore(late, kPageBytes, &state) == 0 && (state & 1) != 0;
  };
  EXPECT_TRUE(isResident());
  array = nullptr;
  runtime.heap->collect(CollectionKind::kFull);
  EXPECT_FALSE(isResident());
  EXPECT_TRUE(runtime.heap->verify());
}

TEST(NoCollector, FillsTheHeapOnce) {
  TestRuntime runtime(Config{.collector = "none", .maxBytes = 8 * kMegabyte});
  size_t bytes = 0;
  while (runtime.newNode() != nullptr) bytes += kNodeBytes;
  runtime.heap->collect(CollectionKind::kFull);
  EXPECT_GT(bytes, 8 * kMegabyte * 99 / 100);
  EXPECT_TRUE(runtime.reports.empty() && runtime.heap->verify());
  EXPECT_EQ(runtime.newNode(), nullptr);
}

TEST(Creation, ListsTheCollectorsIfOneIsUnknown) {
  TestRuntime runtime(2 * kMegabyte);
  std::string error;
  EXPECT_EQ(createHeap({.collector = "copying", .maxBytes = 8 * kMegabyte}, runtime, error), nullptr);
  EXPECT_EQ(error, "Unknown collector 'copying'. -XX:Collector takes one of: generational semispace marksweep none");
}

}  // namespace
}  // namespace tosca::gc
