#include "gc/heap.h"

#include <unistd.h>

#include <algorithm>
#include <cassert>
#include <chrono>
#include <cstring>
#include <limits>
#include <utility>

#include "gc/compaction.h"
#include "gc/generations.h"
#include "gc/marking.h"
#include "gc/sizing.h"
#include "gc/verification.h"
#include "gc/young_collection.h"
#include "gc/zeroing.h"

namespace tosca::gc {
namespace {

constexpr size_t kSmallestHeap = 2 * kMegabyte;

// A thread's buffers double in size, so that it never holds much more than it has used since the last collection.
constexpr size_t kSmallestBuffer = 512;
constexpr size_t kLargestBuffer = 128 * kKilobyte;
constexpr size_t kLargestWaste = 4 * kKilobyte;  // of a buffer that is given up

// Only a program that has allocated this much is likely to run long enough to repay huge pages.
constexpr uint64_t kAllocationWorthHugePages = 1024 * kMegabyte;

constexpr int kPoison = 0xDB;

// Returns what is wrong with the sizes, or null.
const char* chooseSizes(Config& config) {
  if (config.maxBytes < kSmallestHeap) return "Too small maximum heap";
  if (config.maxBytes > largestHeapBytes(kLargeHeapShift))
    return "Too large maximum heap: 32-bit references reach 62 GB";
  if (config.initialBytes > config.maxBytes) {
    return "Initial heap size set to a larger value than the maximum heap size";
  }
  config.maxBytes = roundUp(config.maxBytes, kHugePageBytes);
  config.youngBytes = std::min(config.youngBytes, config.maxBytes);
  return nullptr;
}

}  // namespace

class Heap::Implementation {
 public:
  Implementation(const Config& config, Client& client, std::unique_ptr<HeapMemory> reserved)
      : config(config), client(client), memory(std::move(reserved)) {}

  Object* refillAndAllocate(ThreadBuffer& buffer, size_t bytes) {
    assert(bytes >= sizeof(Object) && alignObject(bytes) == bytes);
    if (bytes > config.maxBytes) return nullptr;
    if (sizing.isLarge(bytes)) {
      Object* object = generations.allocateOld(bytes, sizing.oldLimit());
      if (object != nullptr) buffer.takenBytes += bytes;
      return object;
    }

    // What the thread has claimed of eden but not yet zeroed is a hole at the buffer's end, never an empty one.
    const size_t smallestHole = objectAlignment();
    assert(buffer.end == nullptr || (generations.eden.holds(buffer.end) && isHole(objectAt(buffer.end))));
    char* limit =
        buffer.end != nullptr ? buffer.end + sizeOfObjectOrHole(objectAt(buffer.end)) - smallestHole : nullptr;
    if (bytes > static_cast<size_t>(limit - buffer.top)) {
      if (bytes > kLargestWaste) return allocateAlone(buffer, bytes);
      const size_t largest = std::min(kLargestBuffer, roundUp(generations.eden.capacity() / 32, kPageBytes));
      const size_t refillBytes = std::min(std::max(2 * buffer.refillBytes, kSmallestBuffer), largest);
      const size_t needed = bytes + smallestHole;
      const std::span<char> piece = generations.claimEden(needed, needed + std::min(refillBytes, bufferCap));
      if (piece.empty()) return nullptr;
      retire(buffer);
      buffer.top = buffer.end = piece.data();
      limit = piece.data() + piece.size() - smallestHole;
      buffer.refillBytes = refillBytes;
    }
    Object* object = objectAt(std::exchange(buffer.top, buffer.top + bytes));
    char* end = std::min(buffer.top + kZeroingStepBytes, limit);
    generations.zeroEden(buffer.end, end);
    makeHole(end, limit + smallestHole);
    buffer.takenBytes += end - buffer.end;
    buffer.end = end;
    return object;
  }

  // The object gets a piece of its own, and the buffer stays in use.
  Object* allocateAlone(ThreadBuffer& buffer, size_t bytes) {
    char* first = generations.claimEden(bytes, bytes).data();
    if (first == nullptr) return nullptr;
    generations.zeroEden(first, first + bytes);
    buffer.takenBytes += bytes;
    return objectAt(first);
  }

  // Returns the kind that it came to. `pendingBytes` is the allocation that is waiting, if any.
  CollectionKind collect(CollectionKind kind, size_t pendingBytes) {
    const auto start = std::chrono::steady_clock::now();
    const bool fullIsDue = generations.old.used() > sizing.oldLimit() || !generations.canPromoteEverything();
    if (kind == CollectionKind::kYoung && fullIsDue) kind = CollectionKind::kFull;
    client.retireBuffers();
    assert(generations.hasRoomToCollect() && "a collection cannot stop halfway");
    recordStartsOfImage();
    if (config.verify) verify();
    const Usage before = usage();
    noteAllocation(before.used() - usedAfterCollection_);

    const std::array<Space, 3> occupied = {generations.old, generations.eden, generations.survivors};
    ReferenceProcessor references(config.references, oldestSoftUse(kind));
    if (kind == CollectionKind::kYoung) {
      const size_t work = collectYoung(generations, client, references, sizing.promotionAge());
      if (config.verify) poisonVacated(occupied);
      sizing.afterYoungCollection(work, pendingBytes);
    } else {
      const size_t liveBytes = markLiveObjects(kind, liveMap, client, references);
      compact(kind, generations, liveMap, client, config.references, allowedHoleBytes(kind, liveBytes, pendingBytes));
      liveMap.clear();
      if (config.verify) poisonVacated(occupied);
      sizing.afterFullCollection(pendingBytes);
    }

    assert(generations.eden.used() == 0 && generations.old.top <= generations.old.end);
    if (config.verify) verify();
    const std::chrono::duration<uint64_t, std::nano> pause = std::chrono::steady_clock::now() - start;
    const CollectionReport report = {.kind = kind,
                                     .number = youngTotals.count + fullTotals.count,
                                     .requested = pendingBytes == 0,
                                     .before = before,
                                     .after = usage(),
                                     .pauseNanos = pause.count()};
    usedAfterCollection_ = report.after.used();
    CollectionTotals& totals = kind == CollectionKind::kYoung ? youngTotals : fullTotals;
    totals.count++;
    totals.pauseNanos += report.pauseNanos;
    client.collectionFinished(report);
    return kind;
  }

  // A heap with only crumbs left counts as full. Otherwise a leaking program would spend thousands of full collections
  // on them, and then have no room to handle its OutOfMemoryError.
  bool hasRoomAfterFullCollection(size_t bytes) const {
    const size_t crumbs = std::max(config.maxBytes / 512, 2 * kPageBytes);
    return generations.old.used() + bytes + crumbs <= config.maxBytes;
  }

  Usage usage() const {
    Usage usage;
    usage.eden = {generations.eden.used(), generations.eden.capacity()};
    usage.survivors = {generations.survivors.used(), generations.survivors.capacity()};
    const size_t young = usage.eden.capacity + usage.survivors.capacity;
    const size_t oldBytes = generations.old.used();
    const size_t allowed = std::clamp(sizing.oldLimit() + young, config.initialBytes, config.maxBytes) - young;
    usage.old = {oldBytes - generations.holeBytes, std::max(oldBytes, allowed)};
    return usage;
  }

  bool verify() const { return verifyHeap(generations, liveMap, client, config.references); }

  Config config;
  Client& client;
  std::unique_ptr<HeapMemory> memory;
  Generations generations{*memory};
  LiveMap liveMap{*memory};
  Sizing sizing{config, generations};
  size_t bufferCap = kLargestBuffer;
  CollectionTotals youngTotals, fullTotals;
  char* unwalkedEnd = nullptr;  // of the objects that were read from a file, until the first collection

 private:
  // Most short runs never collect, and so never need this walk.
  void recordStartsOfImage() {
    char* const end = std::exchange(unwalkedEnd, nullptr);
    for (char* from = generations.old.start; from < end;) {
      char* next = from + sizeOfObjectOrHole(objectAt(from));
      generations.starts.record(std::exchange(from, next), next);
    }
  }

  // A pointer that was kept from the collector then fails at its first use, instead of finding a stale copy.
  void poisonVacated(std::span<const Space> formerSpaces) const {
    for (const Space& space : formerSpaces) {
      char* from = std::max(space.start, generations.old.top);
      if (from < space.top) std::memset(from, kPoison, space.top - from);
    }
  }

  void noteAllocation(size_t bytes) {
    if (allocatedBytes_ >= kAllocationWorthHugePages) return;
    allocatedBytes_ += bytes;
    if (allocatedBytes_ >= kAllocationWorthHugePages) memory->useHugePages();
  }

  int64_t oldestSoftUse(CollectionKind kind) const {
    if (kind == CollectionKind::kFullClearingSoftReferences) return std::numeric_limits<int64_t>::max();
    const auto freeMegabytes = static_cast<int64_t>((config.maxBytes - usedAfterCollection_) / kMegabyte);
    const int64_t millis = std::clamp<int64_t>(config.softReferenceMillisPerMegabyte, 0, int64_t{1} << 40);
    return client.softReferenceClock() - freeMegabytes * millis;
  }

  // Holes may take a small share of the free memory, and none when it is the last chance to find some.
  size_t allowedHoleBytes(CollectionKind kind, size_t liveBytes, size_t pendingBytes) const {
    if (kind == CollectionKind::kFullClearingSoftReferences) return 0;
    return (config.maxBytes - std::min(config.maxBytes, liveBytes + pendingBytes)) / 8;
  }

  uint64_t allocatedBytes_ = 0;
  size_t usedAfterCollection_ = 0;
};

std::unique_ptr<Heap> Heap::create(const Config& config, Client& client, std::string& error) {
  Config chosen = config;
  if (const char* problem = chooseSizes(chosen)) {
    error = problem;
    return nullptr;
  }
  auto memory = std::make_unique<HeapMemory>(client);
  std::unique_ptr<Implementation> implementation;
  std::string cause = memory->reserve(chosen.maxBytes);
  if (cause.empty()) {
    implementation = std::make_unique<Implementation>(chosen, client, std::move(memory));
    if (implementation->generations.isStarved()) {
      cause = "the process may not have its first megabytes: see ulimit -d, ulimit -v and vm.overcommit_memory";
    }
  }
  if (!cause.empty()) {
    error = "Could not reserve enough space for " + std::to_string(chosen.maxBytes / kKilobyte) + "KB object heap (" +
            cause + ")";
    return nullptr;
  }
  return std::unique_ptr<Heap>(new Heap(std::move(implementation)));
}

Heap::Heap(std::unique_ptr<Implementation> implementation) : implementation_(std::move(implementation)) {}
Heap::~Heap() = default;

void Heap::setReferenceLayout(const ReferenceLayout& layout) { implementation_->config.references = layout; }

Object* Heap::refillAndAllocate(ThreadBuffer& buffer, size_t bytes) {
  return implementation_->refillAndAllocate(buffer, bytes);
}

std::span<char> Heap::oldObjects() const {
  const Space& old = implementation_->generations.old;
  return {old.start, old.used()};
}

bool Heap::readOldObjects(std::span<char> place, int file, size_t offset) {
  Space& old = implementation_->generations.old;
  assert(old.used() == 0 && "nothing has been allocated yet");
  if (place.data() != old.start || place.size() > std::min(old.available() / 4, maxBytes() / 8)) return false;
  if (referenceShift != kUsualShift || !implementation_->generations.commitOld(place.size())) return false;
  populatePages(place.data(), place.data() + place.size());
  if (pread(file, place.data(), place.size(), static_cast<off_t>(offset)) != std::ssize(place)) {
    std::memset(place.data(), 0, place.size());
    return false;
  }
  old.top += place.size();
  implementation_->unwalkedEnd = old.top;
  return true;
}

void Heap::retire(ThreadBuffer& buffer) {
  assert(buffer.top <= buffer.end);
  buffer.takenBytes = buffer.allocatedBytes();
  buffer.top = buffer.end = nullptr;
  buffer.refillBytes = 0;
}

void Heap::capBuffers(size_t bytes) { implementation_->bufferCap = roundDown(bytes, objectAlignment()); }

Usage Heap::usage() const { return implementation_->usage(); }
size_t Heap::maxBytes() const { return implementation_->config.maxBytes; }
size_t Heap::initialBytes() const { return implementation_->config.initialBytes; }
CollectionTotals Heap::youngTotals() const { return implementation_->youngTotals; }
CollectionTotals Heap::fullTotals() const { return implementation_->fullTotals; }

bool Heap::contains(const void* address) const {
  return addressOf(address) - addressOf(implementation_->generations.start()) < maxBytes();
}

bool Heap::isYoung(const Object* object) const { return implementation_->generations.isYoung(object); }

Object* Heap::collectAndAllocate(ThreadBuffer& buffer, size_t bytes) {
  if (Object* object = tryAllocate(buffer, bytes)) return object;  // another thread has just collected
  Implementation& heap = *implementation_;
  // Even a hopeless request runs them all: soft references must be cleared before any OutOfMemoryError.
  const size_t pendingBytes = std::min(bytes, maxBytes());
  CollectionKind kind = heap.sizing.isLarge(bytes) ? CollectionKind::kFull : CollectionKind::kYoung;
  while (true) {
    kind = heap.collect(kind, pendingBytes);
    const bool hasRoom = kind == CollectionKind::kYoung || heap.hasRoomAfterFullCollection(pendingBytes);
    if (hasRoom && !heap.generations.isStarved()) {
      if (Object* object = tryAllocate(buffer, bytes)) return object;
    }
    if (kind == CollectionKind::kFullClearingSoftReferences) return nullptr;
    kind = kind == CollectionKind::kYoung ? CollectionKind::kFull : CollectionKind::kFullClearingSoftReferences;
  }
}

void Heap::collect(CollectionKind kind) { implementation_->collect(kind, 0); }

void Heap::forEachObject(ObjectVisitor& visitor) {
  for (const Space* space : implementation_->generations.occupiedSpaces()) {
    forEachObjectIn(space->start, space->top, [&](Object* object) { visitor.visit(object); });
  }
}

bool Heap::verify() { return implementation_->verify(); }

}  // namespace tosca::gc
