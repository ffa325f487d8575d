// The base of every collector. It hands out buffers to threads, decides when to give up, times and verifies. What is
// left to a collector is the last section of the class; textbook/ has the shortest examples.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <vector>

#include "gc/common/heap_memory.h"
#include "gc/common/pause.h"
#include "gc/config.h"
#include "gc/heap.h"

namespace tosca::gc {

// See Heap::lendReserve(). The longest stack trace takes half.
constexpr size_t kReserveBytes = 16 * kKilobyte;
constexpr size_t kSmallestLoan = 512;  // of a reserve that has been eaten into

// What a collector is made from. The memory is reserved, and none of it is committed.
struct Ingredients {
  Config config;
  Client& client;
  std::unique_ptr<HeapMemory> memory;
};

class Collector : public Heap {
 public:
  explicit Collector(Ingredients ingredients);

  void setReferenceLayout(const ReferenceLayout& layout) final { layout_ = layout; }
  std::span<char> image() const final { return occupiedRanges().front(); }
  bool readImage(std::span<char> place, int file, size_t offset) final;
  void lendReserve(ThreadBuffer& buffer) override;
  void capBuffers(size_t bytes) final;
  size_t maxBytes() const final { return config_.maxBytes; }
  size_t initialBytes() const final { return config_.initialBytes; }
  CollectionTotals totals(CollectionKind kind) const final { return totals_[kind != CollectionKind::kPartial]; }
  bool contains(const void* address) const final {
    return addressOf(address) - addressOf(memory_->start()) < maxBytes();
  }
  Object* collectAndAllocate(ThreadBuffer& buffer, size_t bytes) override;
  void collect(CollectionKind kind) override;
  void forEachObject(ObjectVisitor& visitor) final;
  bool verify() final;

  // ---- These suit a collector that has one space, only full collections, and no write barrier ----

  size_t usableBytes() const override { return config_.maxBytes; }
  Whereabouts whereIs(const Object* /*object*/) const override { return {}; }
  bool partialCovers(const Object* /*object*/) const override { return false; }
  void prepareToPin(Object* /*object*/) override {}
  // Whether the system has left it too little memory to go on with.
  virtual bool isStarved() const { return usage().capacity() == 0; }
  // For verification: whether a store of `value` in this slot should have left a trace, and has not.
  virtual bool hasMissedBarrier(const Reference* /*slot*/, const Object* /*value*/) const { return false; }

 protected:
  Object* refillAndAllocate(ThreadBuffer& buffer, size_t bytes) override;
  virtual size_t largestBuffer() const { return 128 * kKilobyte; }
  // For memory from claim() that holds no object, and at most a hole that starts at `from`.
  virtual void zero(char* from, const char* to) const;
  virtual char* claimForImage(size_t bytes) { return claim(bytes, bytes).data(); }
  // What to do when asked for `kind`. It comes first, so it is also the place to make the heap ready.
  virtual CollectionKind prepare(CollectionKind kind, size_t /*pendingBytes*/) {
    return std::max(kind, CollectionKind::kFull);
  }
  // After every collection. By default the reserve is a hole that has been claimed.
  virtual void renewReserve();
  // After a full collection. See hasMoreThanCrumbs().
  virtual bool hasRoomFor(size_t bytes) const { return hasMoreThanCrumbs(usage().used() + bytes, usage().capacity()); }

  // ---- For a collector's use ----

  // A heap with only crumbs left counts as full. Otherwise a leaking program would spend thousands of full collections
  // on them, and then have no room to handle its OutOfMemoryError.
  static bool hasMoreThanCrumbs(size_t usedBytes, size_t totalBytes);
  // With Config::verify, overwrites memory that objects have left. A pointer that was kept from the collector then
  // fails at its first use, instead of finding a stale copy.
  void poison(char* from, const char* to) const;

  const Config config_;
  Client& client_;
  const std::unique_ptr<HeapMemory> memory_;
  ReferenceLayout layout_;

  // ---- What each collector supplies, beside Heap's description(), usage() and canPin() ----

  // Takes between `needed` and `wanted` bytes, or nothing if it is time to collect. Called on any thread.
  virtual std::span<char> claim(size_t needed, size_t wanted) = 0;
  // Collects, and sizes the heap for what comes next. The threads' buffers have been retired.
  virtual void reclaim(Pause& pause) = 0;
  // The ranges that hold objects and holes, lowest first.
  virtual std::vector<std::span<char>> occupiedRanges() const = 0;

 private:
  Object* allocateAlone(ThreadBuffer& buffer, size_t bytes);
  CollectionKind runCollection(CollectionKind kind, size_t pendingBytes);
  int64_t oldestSoftUse(CollectionKind kind) const;
  void noteAllocation(size_t bytes);

  size_t bufferCap_ = SIZE_MAX;
  bool keepsReserve_ = false;
  std::atomic<char*> reserve_ = nullptr;    // a hole
  std::array<CollectionTotals, 2> totals_;  // partial and full
  uint64_t allocatedBytes_ = 0;
  size_t usedAfterCollection_ = 0;
};

}  // namespace tosca::gc
