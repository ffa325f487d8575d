#include "gc/young_collection.h"

#include <emmintrin.h>

#include <bit>
#include <cassert>
#include <utility>

#include "gc/work_stack.h"

namespace tosca::gc {
namespace {

// Roughly how many bytes could be copied in the time that these take.
constexpr size_t kWorkPerRoot = 16;
constexpr size_t kWorkPerDirtyCard = 128;

// Returns `end` or more if all are clean. The table is whole pages, so an aligned vector never reaches beyond it.
uint8_t* findDirtyCard(uint8_t* card, const uint8_t* end) {
  constexpr size_t kVector = sizeof(__m128i);
  for (; card < end && addressOf(card) % kVector != 0; card++) {
    if (*card == kDirtyCard) return card;
  }
  for (; card < end; card += kVector) {
    const __m128i cards = _mm_load_si128(reinterpret_cast<const __m128i*>(card));
    const unsigned dirty = _mm_movemask_epi8(_mm_cmpeq_epi8(cards, _mm_set1_epi8(kDirtyCard)));
    if (dirty != 0) return card + std::countr_zero(dirty);
  }
  return card;
}

char* memoryOf(const uint8_t* card) { return reinterpret_cast<char*>((addressOf(card) - cardOrigin) << kCardShift); }

template <int kShift>
class YoungCollection final : public RootVisitor, public Tracer {
 public:
  YoungCollection(Generations& generations, ReferenceProcessor& references, uint32_t promotionAge)
      : generations_(generations),
        references_(references),
        firstYoung_(addressOf(generations.eden.start) >> kShift),
        promotionAgeBits_(promotionAge << status::kAgeShift),
        kept_(generations.nextSurvivors),
        oldTop_(generations.old.top) {}

  size_t run(Client& client) {
    assert(generations_.canPromoteEverything() && kept_.used() == 0);
    scanDirtyCards();
    client.visitStrongRoots(CollectionKind::kYoung, *this);
    client.visitDependentRoots(CollectionKind::kYoung, *this);
    references_.process(*this, client.pendingReferences());
    client.sweep(CollectionKind::kYoung, *this);
    client.visitWeakRoots(CollectionKind::kYoung, *this);
    assert(stack_.empty() && deferred_ == 0 && "every copy has been scanned");

    const size_t promoted = oldTop_ - generations_.old.top;
    const size_t edenBytes = std::max({generations_.eden.used(), promoted, kPageBytes});
    generations_.promotedShare = static_cast<double>(promoted) / static_cast<double>(edenBytes);
    work_ += kept_.used() + promoted;
    generations_.old.top = oldTop_;
    generations_.nextSurvivors = std::exchange(generations_.survivors, kept_);
    return work_;
  }

  void visit(Object** slot) override {
    work_ += kWorkPerRoot;
    if (!isCondemned(*slot)) return;
    *slot = decode(evacuate(*slot), kShift);
    complete();
  }

  bool isLive(const Object* object) const override {
    return !isCondemned(object) || (object->status & status::kForwarded) != 0;
  }

  void trace(Reference* slot) override {
    if (isYoung(*slot)) update(slot);
  }

  void complete() override {
    drain();
    while (deferred_ != 0) [[unlikely]] {
      Object* original = decode(deferred_, kShift);
      deferred_ = nextDeferred(original);
      assert((original->status & status::kForwarded) != 0);
      Object* copy = decode(original->shapeAddress, kShift);
      pushSlotsOf(copy, copy->shape());
      drain();
    }
  }

 private:
  // The body of an object that has been copied is free. So while the stack is crowded, the objects whose copies are
  // still to be scanned form a list through their originals.
  static Reference& nextDeferred(Object* original) { return original->at<Reference>(sizeof(Object)); }

  [[gnu::flatten]] void drain() {
    while (!stack_.empty()) {
      const WorkStack::Item item = stack_.pop();
      if (item.slots() == 0) [[likely]] {
        update(item.address<Reference>());
      } else {
        pushYoungSlots(item.address<Reference>(), item.slots());
      }
    }
  }

  bool isYoung(Reference reference) const { return reference >= firstYoung_; }
  bool isCondemned(const Object* object) const { return generations_.isYoung(object) && !kept_.holds(object); }

  // Cleans each run of dirty cards and traces its slots. update() dirties again those that still point at the young.
  void scanDirtyCards() {
    char* top = generations_.old.top;
    uint8_t* end = cardFor(top + kCardBytes - 1);
    for (uint8_t* card = cardFor(generations_.old.start); (card = findDirtyCard(card, end)) < end;) {
      char* from = memoryOf(card);
      for (; card < end && *card == kDirtyCard; card++) {
        // The card around `top` stays dirty, since objects promoted just now may share it.
        if (card != cardFor(top)) *card = 0;
        work_ += kWorkPerDirtyCard;
      }
      generations_.forEachOldRun(from, std::min(memoryOf(card), top), references_.layout(),
                                 [this](Reference* first, size_t count) {
                                   pushRun(first, count);
                                   if (!stack_.empty()) complete();
                                 });
    }
  }

  void update(Reference* slot) {
    const Reference moved = evacuate(decode(*slot, kShift));
    *slot = moved;
    if (addressOf(slot) >> kShift < firstYoung_ && isYoung(moved)) *cardFor(slot) = kDirtyCard;
  }

  Reference evacuate(Object* object) {
    assert((generations_.eden.holds(object) || generations_.survivors.holds(object)) && "only originals are copied");
    uint32_t newStatus = object->status;
    if ((newStatus & status::kForwarded) != 0) return object->shapeAddress;

    assert(!isHole(object) && "an object gets its shape before its thread stops");
    const Shape* shape = object->shape();
    const size_t bytes = sizeOf(object, kShift);
    char* place = kept_.top;
    if ((newStatus & status::kAgeMask) < promotionAgeBits_ && bytes <= static_cast<size_t>(kept_.end - place)) {
      kept_.top += bytes;
      newStatus += 1U << status::kAgeShift;
    } else {
      place = std::exchange(oldTop_, oldTop_ + bytes);
      assert(oldTop_ <= generations_.old.end);
      generations_.starts.record(place, place + bytes);
    }
    __builtin_prefetch(place + kCardBytes, 1);
    moveObject(place, startOf(object), bytes);
    Object* copy = objectAt(place);
    copy->status = newStatus;
    *object = {.shapeAddress = encode(copy, kShift), .status = status::kForwarded};

    if (stack_.isCrowded() && bytes > sizeof(Object)) [[unlikely]] {
      nextDeferred(object) = std::exchange(deferred_, encode(object, kShift));
    } else {
      pushSlotsOf(copy, shape);
    }
    return encode(copy, kShift);
  }

  void pushSlotsOf(Object* copy, const Shape* shape) {
    forEachStrongRun(copy, shape, [this](Reference* first, size_t count) { pushRun(first, count); });
    if (hasReferent(shape)) [[unlikely]] {
      auto& referent = copy->at<Reference>(references_.layout().referent);
      if (isYoung(referent) && !references_.setAside(copy)) stack_.push(&referent);
    }
  }

  void pushRun(Reference* first, size_t count) {
    if (count > kChunkSlots) [[unlikely]] {
      stack_.pushRun(first, count);
    } else {
      pushYoungSlots(first, count);
    }
  }

  // Backwards, so that they come off the stack in order.
  void pushYoungSlots(const Reference* first, size_t count) {
    for (const Reference* slot = first + count; slot-- != first;) {
      if (!isYoung(*slot)) continue;
      __builtin_prefetch(decode(*slot, kShift), 1);
      stack_.push(slot);
    }
  }

  Generations& generations_;
  ReferenceProcessor& references_;
  const uint64_t firstYoung_;  // as a Reference, but wide enough for an empty eden at the very end of their reach
  const uint32_t promotionAgeBits_;
  Space kept_;  // the survivor space being filled
  char* oldTop_;
  WorkStack stack_;  // slots that still point at originals
  Reference deferred_ = 0;
  size_t work_ = 0;
};

}  // namespace

size_t collectYoung(Generations& generations, Client& client, ReferenceProcessor& references, uint32_t promotionAge) {
  return referenceShift == kUsualShift
             ? YoungCollection<kUsualShift>(generations, references, promotionAge).run(client)
             : YoungCollection<kLargeHeapShift>(generations, references, promotionAge).run(client);
}

}  // namespace tosca::gc
