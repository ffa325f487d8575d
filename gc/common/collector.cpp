#include "gc/common/collector.h"

#include <unistd.h>

#include <algorithm>
#include <cassert>
#include <cstring>
#include <limits>
#include <utility>

#include "gc/common/object_walk.h"
#include "gc/common/verification.h"
#include "gc/zeroing.h"

namespace tosca::gc {
namespace {

// A thread's buffers double in size, so that it never holds much more than it has used since the last collection.
constexpr size_t kSmallestBuffer = 512;
constexpr size_t kLargestWaste = 4 * kKilobyte;  // of a buffer that is given up

// The C library would zero more than this with `rep stosb`, which is slower for lines that are in the cache.
constexpr size_t kZeroingPiece = 2 * kKilobyte;

// Only a program that has allocated this much is likely to run long enough to repay huge pages.
constexpr uint64_t kAllocationWorthHugePages = 1024 * kMegabyte;

constexpr int kPoison = 0xDB;

}  // namespace

Collector::Collector(Ingredients ingredients)
    : config_(std::move(ingredients.config)), client_(ingredients.client), memory_(std::move(ingredients.memory)) {}

// ---- Allocating ----

void Collector::capBuffers(size_t bytes) { bufferCap_ = std::min(bufferCap_, roundDown(bytes, objectAlignment())); }

Object* Collector::refillAndAllocate(ThreadBuffer& buffer, size_t bytes) {
  assert(bytes >= sizeof(Object) && alignObject(bytes) == bytes);
  if (bytes > config_.maxBytes) return nullptr;

  // What the thread has claimed but not yet zeroed is a hole at the buffer's end, never an empty one.
  const size_t smallestHole = objectAlignment();
  assert(buffer.end == nullptr || isHole(objectAt(buffer.end)));
  char* limit = buffer.end != nullptr ? buffer.end + sizeOfObjectOrHole(objectAt(buffer.end)) - smallestHole : nullptr;
  if (bytes > static_cast<size_t>(limit - buffer.top)) {
    if (bytes > kLargestWaste) return allocateAlone(buffer, bytes);
    const size_t refillBytes = std::clamp(2 * buffer.refillBytes, kSmallestBuffer, largestBuffer());
    const size_t needed = bytes + smallestHole;
    const std::span<char> piece = claim(needed, needed + std::min(refillBytes, bufferCap_));
    if (piece.empty()) return allocateAlone(buffer, bytes);  // it may just fit where another has died
    retire(buffer);
    buffer.top = buffer.end = piece.data();
    limit = piece.data() + piece.size() - smallestHole;
    buffer.refillBytes = refillBytes;
  }
  Object* object = objectAt(std::exchange(buffer.top, buffer.top + bytes));
  char* end = std::min(buffer.top + kZeroingStepBytes, limit);
  for (char* from = buffer.end; from < end; from += kZeroingPiece) zero(from, std::min(from + kZeroingPiece, end));
  makeHole(end, limit + smallestHole);
  buffer.takenBytes += end - buffer.end;
  buffer.end = end;
  return object;
}

// The object gets a piece of its own, and the buffer stays in use.
Object* Collector::allocateAlone(ThreadBuffer& buffer, size_t bytes) {
  char* first = claim(bytes, bytes).data();
  if (first == nullptr) return nullptr;
  zero(first, first + bytes);
  buffer.takenBytes += bytes;
  return objectAt(first);
}

// The collection has left the old hole free.
void Collector::renewReserve() {
  if (!keepsReserve_) return;
  std::span<char> piece = claim(kReserveBytes, kReserveBytes);
  if (piece.empty()) piece = claim(kSmallestLoan, kReserveBytes);
  if (!piece.empty()) makeHole(piece.data(), piece.data() + piece.size());
  reserve_ = piece.empty() ? nullptr : piece.data();
}

void Collector::lendReserve(ThreadBuffer& buffer) {
  char* hole = reserve_.exchange(nullptr);
  if (hole == nullptr) return;
  retire(buffer);
  buffer.top = buffer.end = hole;
}

void Collector::zero(char* from, const char* to) const { std::memset(from, 0, to - from); }

bool Collector::readImage(std::span<char> place, int file, size_t offset) {
  assert(usage().used() == 0 && "nothing has been allocated yet");
  if (place.data() != memory_->start() || place.size() > maxBytes() / 8 || referenceShift != kUsualShift) return false;
  if (claimForImage(place.size()) != place.data()) return false;
  populatePages(place.data(), place.data() + place.size());
  if (pread(file, place.data(), place.size(), static_cast<off_t>(offset)) == std::ssize(place)) return true;
  makeHole(place.data(), place.data() + place.size());
  return false;
}

// ---- Collecting ----

Object* Collector::collectAndAllocate(ThreadBuffer& buffer, size_t bytes) {
  if (Object* object = tryAllocate(buffer, bytes)) return object;  // another thread has just collected
  // Even a hopeless request runs them all: soft references must be cleared before any OutOfMemoryError.
  const size_t pendingBytes = std::min(bytes, maxBytes());
  CollectionKind kind = CollectionKind::kPartial;
  while (true) {
    kind = runCollection(kind, pendingBytes);
    keepsReserve_ = keepsReserve_ || kind != CollectionKind::kPartial;
    const bool mayTry = (kind == CollectionKind::kPartial || hasRoomFor(pendingBytes)) && !isStarved();
    // Each could take from the one gap that the other fits, so the larger goes first.
    if (bytes <= kReserveBytes) renewReserve();
    Object* object = mayTry ? tryAllocate(buffer, bytes) : nullptr;
    if (bytes > kReserveBytes) renewReserve();
    if (object != nullptr || kind == CollectionKind::kFullClearingSoftReferences) return object;
    kind = kind == CollectionKind::kPartial ? CollectionKind::kFull : CollectionKind::kFullClearingSoftReferences;
  }
}

void Collector::collect(CollectionKind kind) {
  runCollection(kind, 0);
  keepsReserve_ = keepsReserve_ || usedAfterCollection_ > usableBytes() / 2;
  renewReserve();
}

bool Collector::hasMoreThanCrumbs(size_t usedBytes, size_t totalBytes) {
  return usedBytes + std::max(totalBytes / 512, 2 * kPageBytes) + kReserveBytes <= totalBytes;
}

// Returns the kind that it came to. The time of verifying and of starting a watcher is no part of the pause.
CollectionKind Collector::runCollection(CollectionKind kind, size_t pendingBytes) {
  client_.retireBuffers();
  kind = prepare(kind, pendingBytes);
  if (config_.verify) verify();

  Pause pause(kind, pendingBytes, client_, ReferenceProcessor(layout_, oldestSoftUse(kind)));
  CollectionReport& report = pause.report;
  report.kind = kind;
  report.number = totals_[0].count + totals_[1].count;
  report.requested = pendingBytes == 0;
  report.before = usage();
  noteAllocation(report.before.used() - usedAfterCollection_);
  pause.watcher = client_.collectionStarting(kind);
  reclaim(pause);
  pause.endPhase();

  if (config_.verify) verify();
  report.after = usage();
  usedAfterCollection_ = report.after.used();
  CollectionTotals& total = totals_[kind != CollectionKind::kPartial];
  total.count++;
  total.pauseNanos += report.pauseNanos;
  client_.collectionFinished(report);
  return kind;
}

int64_t Collector::oldestSoftUse(CollectionKind kind) const {
  if (kind == CollectionKind::kFullClearingSoftReferences) return std::numeric_limits<int64_t>::max();
  const auto freeMegabytes = static_cast<int64_t>((usableBytes() - usedAfterCollection_) / kMegabyte);
  const int64_t millis = std::clamp<int64_t>(config_.softReferenceMillisPerMegabyte, 0, int64_t{1} << 40);
  return client_.softReferenceClock() - freeMegabytes * millis;
}

void Collector::noteAllocation(size_t bytes) {
  if (allocatedBytes_ >= kAllocationWorthHugePages) return;
  allocatedBytes_ += bytes;
  if (allocatedBytes_ >= kAllocationWorthHugePages) memory_->useHugePages();
}

// ---- Looking ----

void Collector::forEachObject(ObjectVisitor& visitor) {
  for (const std::span<char> range : occupiedRanges()) {
    forEachObjectIn(range, [&](Object* object) { visitor.visit(object); });
  }
}

bool Collector::verify() {
  const auto missed = [this](const Reference* slot, const Object* value) { return hasMissedBarrier(slot, value); };
  return verifyHeap(*memory_, occupiedRanges(), client_, layout_, missed);
}

void Collector::poison(char* from, const char* to) const {
  if (config_.verify && from < to) std::memset(from, kPoison, to - from);
}

}  // namespace tosca::gc
