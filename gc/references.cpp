#include "gc/references.h"

#include "gc/barrier.h"

namespace tosca::gc {

bool ReferenceProcessor::setAside(Object* reference) {
  // What only a finalizable object reaches is kept whole for its finalizer, referents included.
  if (processing_ || loadReference(reference, layout_.referent) == nullptr) return false;
  switch (reference->shape()->kind) {
    case Shape::Kind::kSoftReference:
      if (reference->at<int64_t>(layout_.timestamp) >= oldestSoftUse_) return false;
      softAndWeak_.push_back(encode(reference));
      break;
    case Shape::Kind::kFinalReference:
      if (loadReference(reference, layout_.next) != nullptr) return false;  // already handed to the finalizer
      final_.push_back(encode(reference));
      break;
    case Shape::Kind::kPhantomReference: phantom_.push_back(encode(reference)); break;
    default: softAndWeak_.push_back(encode(reference)); break;
  }
  return true;
}

void ReferenceProcessor::process(Tracer& tracer, Object*& pending) {
  processing_ = true;
  clearDead(softAndWeak_, tracer, pending);

  // All are judged before any is traced, so that objects which die together are finalized together.
  for (const Reference each : final_) {
    Object* reference = decode(each);
    if (tracer.isLive(loadReference(reference, layout_.referent))) continue;
    storeReference(reference, layout_.next, reference);
    push(reference, pending);
  }
  for (const Reference each : final_) tracer.trace(&decode(each)->at<Reference>(layout_.referent));
  tracer.complete();

  clearDead(phantom_, tracer, pending);
}

void ReferenceProcessor::clearDead(const List& references, Tracer& tracer, Object*& pending) const {
  for (const Reference each : references) {
    Object* reference = decode(each);
    auto& referent = reference->at<Reference>(layout_.referent);
    if (tracer.isLive(decode(referent))) {
      tracer.trace(&referent);
    } else {
      referent = 0;
      push(reference, pending);
    }
  }
}

void ReferenceProcessor::push(Object* reference, Object*& pending) const {
  storeReference(reference, layout_.discovered, pending);
  pending = reference;
}

}  // namespace tosca::gc
