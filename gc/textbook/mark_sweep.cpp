// Mark and sweep (McCarthy, 1960). Marking sets a bit in each object that the roots reach. Sweeping then walks the
// whole heap, and turns each run of unmarked objects into a hole on a free list. Nothing ever moves, so no reference
// changes and any object can be pinned. The price is a sweep that costs as much as the heap is large, and
// fragmentation:
//
//   before:  | A* | b | c | D* | e | F* | g |          after:  | A | free  | D |free| F |
//                                           ^ top                                       ^ top
#include <atomic>
#include <map>
#include <mutex>
#include <utility>

#include "gc/common/ephemerons.h"
#include "gc/common/growth.h"
#include "gc/common/object_walk.h"
#include "gc/textbook/textbook.h"

namespace tosca::gc {
namespace {

constexpr SpaceDescription kSpaces[] = {{"heap", "MarkSweep Heap"}};
constexpr Description kDescription{
    .name = "marksweep", .title = "Tosca Mark-Sweep", .spaces = kSpaces, .fullBeanName = "MarkSweep"};

constexpr uint32_t kMarked = 1U << status::kCollectorsShift;
constexpr uint32_t kIsEphemeronKey = 2U << status::kCollectorsShift;
constexpr uint32_t kOverflowed = 4U << status::kCollectorsShift;

// In the three colours of the literature: unmarked is white, marked and not yet scanned is grey, and the rest is black.
//
// Memory may be short, so the stack of grey objects has a fixed size. One that does not fit is flagged, and a walk over
// the heap finds it later. Each walk follows a full stack, which holds a sixteenth of all the objects or more.
class Marking final : public RootVisitor, public Tracer {
 public:
  Marking(Pause& pause, std::span<char> heap, std::span<Reference> stack)
      : pause_(pause), ephemerons_(pause.client), heap_(heap), stack_(stack) {}

  void run() {
    ephemerons_.forEachKey([](Object* key) { key->status |= kIsEphemeronKey; });
    ephemerons_.visitKeptBy(nullptr, *this);
    pause_.client.visitStrongRoots(pause_.kind, *this);
    complete();
    pause_.finishTrace(*this);
    pause_.visitDependentAndWeakRoots(*this);
  }

  void visit(Object** slot) override { follow(slot, *slot); }
  void trace(Reference* slot) override { follow(slot, decode(*slot)); }
  bool isLive(const Object* object) const override { return object == nullptr || (object->status & kMarked) != 0; }

  void complete() override {
    drain();
    while (std::exchange(hasOverflowed_, false)) {
      forEachObjectIn(heap_, [this](Object* object) {
        if ((object->status & kOverflowed) == 0) return;
        object->status &= ~kOverflowed;
        scan(object);
        drain();
      });
    }
  }

 private:
  void drain() {
    while (depth_ != 0) scan(decode(stack_[--depth_]));
  }

  void follow(const void* slot, Object* object) {
    if (isLive(object)) return;
    object->status |= kMarked;
    if (depth_ < stack_.size()) {
      stack_[depth_++] = encode(object);
    } else {
      object->status |= kOverflowed;
      hasOverflowed_ = true;
    }
    if (pause_.watcher == nullptr) return;
    pause_.watcher->following(slot);
    pause_.watcher->marked(object);
  }

  void scan(Object* object) {
    const Shape* shape = object->shape();
    if (shape->ephemeronKey != nullptr) visit(shape->ephemeronKey);  // an instance keeps its class loaded
    if ((object->status & kIsEphemeronKey) != 0) ephemerons_.visitKeptBy(object, *this);
    forEachStrongRun(object, shape, [this](Reference* first, size_t count) {
      for (Reference& slot : std::span(first, count)) trace(&slot);
    });
    ReferenceProcessor& references = pause_.references;
    if (hasReferent(shape) && !references.setAside(object)) trace(&object->at<Reference>(references.layout().referent));
  }

  Pause& pause_;
  const Ephemerons ephemerons_;
  const std::span<char> heap_;
  const std::span<Reference> stack_;
  size_t depth_ = 0;
  bool hasOverflowed_ = false;
};

// A list for each size, in which each hole holds the next. So the best fit is found without passing any that is too
// small. There are few lists: holes of n sizes take about 4 n^2 bytes.
class FreeLists {
 public:
  void add(char* from, const char* to) {
    if (from == to) return;
    makeHole(from, to);
    if (const size_t bytes = to - from; bytes >= kSmallestToList) nextOf(from) = std::exchange(heads_[bytes], from);
  }

  // From the smallest hole that is large enough, if there is one.
  std::span<char> take(size_t needed, size_t wanted) {
    const auto list = heads_.lower_bound(needed);
    if (list == heads_.end()) return {};
    const auto [bytes, hole] = *list;
    list->second = nextOf(hole);
    if (list->second == nullptr) heads_.erase(list);
    const size_t taken = std::min(wanted, bytes);
    add(hole + taken, hole + bytes);
    return {hole, taken};
  }

  // Gives the kernel the pages of that many bytes. The largest holes go first, since they are the last to be taken.
  void offerPages(size_t excess) const {
    for (auto list = heads_.rbegin(); list != heads_.rend() && list->first > 2 * kPageBytes; ++list) {
      for (char* hole = list->second; hole != nullptr; hole = nextOf(hole)) {
        if (excess == 0) return;
        const size_t bytes = std::min(excess, list->first - kSmallestToList);
        gc::offerPages(hole + list->first - bytes, hole + list->first);
        excess -= bytes;
      }
    }
  }

 private:
  static constexpr size_t kSmallestToList = sizeof(Object) + sizeof(char*);

  static char*& nextOf(char* hole) { return objectAt(hole)->at<char*>(sizeof(Object)); }

  std::map<size_t, char*> heads_;  // none is null
};

class MarkSweep final : public Collector {
 public:
  explicit MarkSweep(Ingredients ingredients) : Collector(std::move(ingredients)) { resize(0); }

  const Description& description() const override { return kDescription; }
  Usage usage() const override { return {{{{usedBytes_, std::max<size_t>(usedBytes_, limit_)}}}}; }
  bool canPin(const Object* /*object*/) const override { return true; }

  // The reserve is what allocation leaves above the top. One that was claimed might take the only gap that an array
  // fits.
  void lendReserve(ThreadBuffer& buffer) override {
    const std::scoped_lock locked(lock_);
    std::span<char> piece = takeFromTop(kSmallestLoan, kReserveBytes, 0);
    if (piece.empty()) piece = free_.take(kSmallestLoan, kReserveBytes);
    if (piece.empty()) return;
    usedBytes_ += piece.size();
    makeHole(piece.data(), piece.data() + piece.size());
    retire(buffer);
    buffer.top = buffer.end = piece.data();
  }

 private:
  void renewReserve() override {}
  std::vector<std::span<char>> occupiedRanges() const override { return {{memory_->start(), top_}}; }

  std::span<char> claim(size_t needed, size_t wanted) override {
    const std::scoped_lock locked(lock_);
    if (usedBytes_ + needed > limit_) return {};
    wanted = std::min(wanted, limit_ - usedBytes_);
    std::span<char> piece = free_.take(needed, wanted);
    if (piece.empty()) piece = takeFromTop(needed, wanted, kReserveBytes);
    usedBytes_ += piece.size();
    return piece;
  }

  // `kept` bytes stay above it.
  std::span<char> takeFromTop(size_t needed, size_t wanted, size_t kept) {
    const size_t room = memory_->end() - top_;
    const size_t bytes = std::min(wanted, room - std::min(room, kept));
    if (bytes < needed || !memory_->commit(top_, top_ + bytes + kept)) return {};
    top_ += bytes;
    return {top_ - bytes, bytes};
  }

  // The limit is only a plan. If the system lets the heap grow no further, it is as large as it is.
  bool hasRoomFor(size_t bytes) const override {
    const bool canGrow = memory_->commit(top_, std::min(top_ + kHugePageBytes, memory_->end()));
    return hasMoreThanCrumbs(usedBytes_ + bytes, canGrow ? maxBytes() : roundUp(image().size(), kHugePageBytes));
  }

  void reclaim(Pause& pause) override {
    pause.beginPhase("Mark");
    Marking(pause, image(), stackMemory()).run();
    memory_->clearLiveMap();
    pause.beginPhase("Sweep");
    sweep(pause.watcher);
    pause.beginPhase("Resize");
    memory_->uncommit(std::min(top_ + kReserveBytes, memory_->end()), memory_->end());
    resize(pause.pendingBytes);
    free_.offerPages(image().size() - std::min(image().size(), limit_));
  }

  // The marks are in the headers, so the live map's memory is spare. It is committed along with the heap.
  std::span<Reference> stackMemory() const {
    const size_t bytes = image().size() >> HeapMemory::kShifts[HeapMemory::kLiveMap];
    return {reinterpret_cast<Reference*>(memory_->start(HeapMemory::kLiveMap)), bytes / sizeof(Reference)};
  }

  void sweep(StepWatcher* watcher) {
    free_ = {};
    size_t liveBytes = 0;
    char* endOfLive = memory_->start();
    forEachObjectIn(memory_->start(), top_, [&](Object* object) {
      if ((object->status & kMarked) == 0) {
        if (watcher != nullptr) watcher->freed(object);
        return;
      }
      object->status &= ~status::kCollectorsBits;
      release(endOfLive, startOf(object));
      endOfLive = startOf(object) + sizeOf(object);
      liveBytes += sizeOf(object);
    });
    poison(endOfLive, top_);
    top_ = endOfLive;
    usedBytes_ = liveBytes;
  }

  void release(char* from, char* to) {
    poison(from, to);
    for (; static_cast<size_t>(to - from) > kLongestHoleBytes; from += kLongestHoleBytes)
      free_.add(from, from + kLongestHoleBytes);
    free_.add(from, to);
  }

  // Survivors end up strewn over all that has been allocated. So half of the free memory is left alone, in one piece,
  // for the large arrays that would fit no gap.
  void resize(size_t pendingBytes) {
    const size_t liveBytes = std::min(usedBytes_ + pendingBytes, maxBytes());
    const size_t halfway = roundUp((liveBytes + maxBytes()) / 2, kPageBytes);
    const size_t limit = std::min(limitAfterCollection(liveBytes, client_.freeRatios()), halfway);
    limit_ = std::clamp(limit, roundUp(initialBytes(), kPageBytes), maxBytes());
  }

  std::mutex lock_;  // for claim()
  FreeLists free_;
  char* top_ = memory_->start();  // all above it is free
  std::atomic<size_t> usedBytes_ = 0;
  size_t limit_ = 0;  // for usedBytes_, until the next collection
};

}  // namespace

std::unique_ptr<Collector> makeMarkSweep(Ingredients ingredients) {
  return std::make_unique<MarkSweep>(std::move(ingredients));
}

}  // namespace tosca::gc
