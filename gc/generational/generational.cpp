#include "gc/generational/generational.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "gc/generational/ages.h"
#include "gc/generational/compaction.h"
#include "gc/generational/generations.h"
#include "gc/generational/marking.h"
#include "gc/generational/sizing.h"
#include "gc/generational/young_collection.h"

namespace tosca::gc {
namespace {

// The names for JMX and logs are those of HotSpot's serial collector, which is built the same way, so tools know what
// they see.
enum SpaceIndex : uint8_t { kEden, kSurvivors, kOld };
constexpr SpaceDescription kSpaces[] = {
    {"eden", "Eden Space", "def new generation", "eden", true, "DefNew", "Eden"},
    {"survivors", "Survivor Space", "def new generation", "from", true, "DefNew", "From"},
    {"old", "Tenured Gen", "tenured generation", " the", false, "Tenured"}};
constexpr LogPhase kLogPhases[] = {{"Index the snapshot", "Other"},
                                   {"Copy from the roots", "Evacuate Collection Set"},
                                   {"Copy from dirty cards", nullptr},
                                   {"Mark", "Phase 1: Mark live objects"},
                                   {"Process references", nullptr},
                                   {"Compute new addresses", "Phase 2: Compute new object addresses"},
                                   {"Update the roots", "Phase 3: Adjust pointers"},
                                   {"Move objects", "Phase 4: Move objects"},
                                   {"Resize", "Other"}};
constexpr Description kDescription{.name = "generational",
                                   .title = "Tosca Generational",
                                   .spaces = kSpaces,
                                   .partialBeanName = "Copy",
                                   .fullBeanName = "MarkSweepCompact",
                                   .partialName = "Young",
                                   .logPhases = kLogPhases};

class Generational final : public Collector {
 public:
  explicit Generational(Ingredients ingredients) : Collector(std::move(ingredients)) {
    barrier.kind = WriteBarrier::Kind::kCardMarking;
    if (config_.pretenureBytes != 0) capBuffers(config_.pretenureBytes);  // so that a larger object misses its buffer
  }

  const Description& description() const override { return kDescription; }

  Usage usage() const override {
    Usage usage;
    usage.spaces[kEden] = {generations_.eden.used(), generations_.eden.capacity()};
    usage.spaces[kSurvivors] = {generations_.survivors.used(), generations_.survivors.capacity()};
    const size_t young = usage.capacity();
    const size_t oldBytes = generations_.old.used();
    const size_t allowed = std::clamp(sizing_.oldLimit() + young, initialBytes(), maxBytes()) - young;
    usage.spaces[kOld] = {oldBytes - generations_.holeBytes, std::max(oldBytes, allowed)};
    return usage;
  }

  Whereabouts whereIs(const Object* object) const override {
    if (!generations_.isYoung(object)) return {kOld};
    if (addressOf(object) < addressOf(generations_.eden.end)) return {kEden, 0};
    return {kSurvivors, static_cast<int>(ages::ageIn(object->status, true))};
  }

  bool partialCovers(const Object* object) const override { return generations_.isYoung(object); }
  // A full collection compacts only what lies above the highest pin. Eden must be emptied whole.
  bool canPin(const Object* object) const override { return !generations_.isYoung(object); }
  void prepareToPin(Object* object) override {
    if (generations_.isYoung(object)) object->status = ages::withAge(object->status, kHighestAge);
  }
  bool isStarved() const override { return generations_.isStarved(); }

  bool hasMissedBarrier(const Reference* slot, const Object* value) const override {
    return !generations_.isYoung(slot) && generations_.isYoung(value) && *cardFor(slot) != kDirtyCard;
  }

 private:
  // ---- Allocating ----

  Object* refillAndAllocate(ThreadBuffer& buffer, size_t bytes) override {
    if (!sizing_.isBornOld(bytes) || bytes > maxBytes()) return Collector::refillAndAllocate(buffer, bytes);
    Object* object = generations_.allocateOld(bytes, sizing_.oldLimit());
    if (object != nullptr) buffer.takenBytes += bytes;
    return object;
  }

  std::span<char> claim(size_t needed, size_t wanted) override {
    const size_t fairShare = roundUp(generations_.eden.capacity() / 32, kPageBytes);
    return generations_.claimEden(needed, std::min(wanted, needed + fairShare));
  }

  // Nothing has prefetched the start of a buffer, so a large eden has large ones.
  size_t largestBuffer() const override {
    return std::max(Collector::largestBuffer(), generations_.eden.capacity() / 128);
  }

  void zero(char* from, const char* to) const override { generations_.zeroEden(from, to); }

  char* claimForImage(size_t bytes) override {
    if (bytes > generations_.old.available() / 4 || !generations_.commitOld(bytes)) return nullptr;
    unwalkedEnd_ = generations_.old.top += bytes;
    return generations_.old.start;
  }

  std::vector<std::span<char>> occupiedRanges() const override {
    return {generations_.old.occupied(), generations_.eden.occupied(), generations_.survivors.occupied()};
  }

  bool hasRoomFor(size_t bytes) const override {
    return hasMoreThanCrumbs(generations_.old.used() + bytes, maxBytes());
  }

  // ---- Collecting ----

  CollectionKind prepare(CollectionKind kind, size_t pendingBytes) override {
    assert(generations_.hasRoomToCollect() && "a collection cannot stop halfway");
    const bool fullIsDue = generations_.old.used() > sizing_.oldLimit() || !generations_.canPromoteEverything() ||
                           sizing_.isBornOld(pendingBytes);
    return fullIsDue ? std::max(kind, CollectionKind::kFull) : kind;
  }

  void reclaim(Pause& pause) override {
    if (unwalkedEnd_ != nullptr) {
      pause.beginPhase("Index the snapshot");
      recordStartsOfImage();
    }
    const std::array<Space, 3> occupied = {generations_.old, generations_.eden, generations_.survivors};
    if (pause.kind == CollectionKind::kPartial) {
      pause.report.threads = pause.watcher != nullptr ? 1 : hireForYoungCollection();
      lastYoungWork_ = collectYoung(pause, generations_, workers_, sizing_.promotionAge());
    } else {
      collectAll(pause);
    }

    pause.beginPhase("Resize");
    for (const Space& space : occupied) poison(std::max(space.start, generations_.old.top), space.top);
    if (pause.kind == CollectionKind::kPartial) {
      pause.report.hasTenuring = true;
      sizing_.afterYoungCollection(lastYoungWork_, pause.pendingBytes, pause.report.tenuring);
    } else {
      liveMap_.clear();
      sizing_.afterFullCollection(pause.pendingBytes);
    }
    assert(generations_.eden.used() == 0 && generations_.old.top <= generations_.old.end);
  }

  // The last one is the best guess at how much will survive.
  unsigned hireForYoungCollection() {
    const unsigned threads = workers_.hireFor(lastYoungWork_);
    const size_t youngBytes = generations_.eden.used() + generations_.survivors.used();
    const size_t waste = mostWasteOfCopying(youngBytes, threads);
    return threads > 1 && generations_.old.available() >= youngBytes + waste && generations_.commitOld(waste) ? threads
                                                                                                              : 1;
  }

  void collectAll(Pause& pause) {
    const size_t likelyLiveBytes = generations_.old.used() + lastYoungWork_;
    pause.report.threads = pause.watcher != nullptr ? 1 : workers_.hireFor(likelyLiveBytes);
    const MarkingResult marked = markLiveObjects(pause, liveMap_, workers_);
    // Holes may take a small share of the free memory, and none when it is the last chance to find some.
    const size_t freeBytes = maxBytes() - std::min(maxBytes(), marked.liveBytes + pause.pendingBytes);
    const size_t allowedHoleBytes = pause.kind == CollectionKind::kFull ? freeBytes / 8 : 0;
    compact(pause, generations_, liveMap_, workers_, marked.landmarks, allowedHoleBytes);
  }

  // Most short runs never collect, and so never need this walk.
  void recordStartsOfImage() {
    char* const end = std::exchange(unwalkedEnd_, nullptr);
    for (char* from = generations_.old.start; from < end;) {
      char* next = from + sizeOfObjectOrHole(objectAt(from));
      generations_.starts.record(std::exchange(from, next), next);
    }
  }

  Generations generations_{*memory_};
  LiveMap liveMap_{*memory_};
  Sizing sizing_{config_, client_, generations_};
  Workers workers_{config_.threads, config_.usesAllThreads};
  size_t lastYoungWork_ = 0;
  char* unwalkedEnd_ = nullptr;  // of the objects that were read from a file, until the first collection
};

}  // namespace

std::unique_ptr<Collector> makeGenerational(Ingredients ingredients) {
  return std::make_unique<Generational>(std::move(ingredients));
}

}  // namespace tosca::gc
