#include "jit/compilation.h"

#include "interp/profile.h"
#include "runtime/base/flags.h"
#include "runtime/objects/loader.h"

namespace tosca::jit {

namespace {

// A method whose behaviour keeps changing is compiled whole in the end.
constexpr uint32_t kMostWrongGuesses = 12;

}  // namespace

bool Compilation::mayGuess(const MethodRecord& record, uint32_t bci, Reason reason) const {
  if (record.hasTrapped(bci, reason)) return false;
  const interp::Profile* profile = interp::Profile::of(method());
  bool hasRun =
      job.listing == nullptr || (profile != nullptr && profile->calls + profile->backEdges >= flags::CompileThreshold);
  bool isPatient = flags::UseInterpreter && hasRun && job.record->wrongGuesses < kMostWrongGuesses;
  switch (reason) {
    case Reason::kUnresolved: return isPatient;
    case Reason::kUnreached: return isPatient && flags::PruneUnreachedCode;
    case Reason::kClass: return isPatient && flags::UseTypeProfile;
    default: return true;
  }
}

Node* Compilation::objectConstant(Object* object) {
  if (object == nullptr) return graph.null();
  uint32_t index = objects.indexOf(object);
  if (index == objects.size()) {
    Node* node = graph.newNode(Op::kObject, Type::kReference);
    node->bits = index;
    node->knownClass = classOf(object);
    node->flags = Node::kOfKnownClass;
    objects.add(object);
    objectNodes.add(node);
  }
  return objectNodes[index];
}

Object* Compilation::objectOf(const Node* constant, std::string_view className) const {
  const Class* type = Loader::boot()->findClass(className);
  Object* object = objectOf(constant);
  return type != nullptr && isInstance(object, type) ? object : nullptr;
}

void Compilation::dependOn(const Class* type) {
  if (type->loader->isBuiltIn()) return;
  auto index = static_cast<uint32_t>(objectConstant(type->loader->keeper())->bits);
  if (!watchedObjects.contains(index)) watchedObjects.add(index);
}

void Compilation::assume(const Assumption& assumption) {
  if (assumptions.contains(assumption)) return;
  assumptions.add(assumption);
  if (assumption.kind == Assumption::Kind::kCallSiteTarget) {
    watchedObjects.add(assumption.callSite);
    watchedObjects.add(assumption.target);
  } else {
    dependOn(assumption.type);
  }
}

}  // namespace tosca::jit
