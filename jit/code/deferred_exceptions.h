// Exceptions that are made, or given their stack traces, only once something needs them.
//
// While a compiled frame lasts, its callers stand still. So all that a trace needs of the moment of throwing is the
// place in the compiled code, which is a constant: the number of a throw site. With that, the nodes below depend on
// nothing but their inputs. One that is not used goes, and escape analysis moves one to where it is used, or leaves it
// to deoptimisation. The exception is then the very one that the interpreter would have thrown.
#pragma once

#include "jit/compilation/compilation.h"
#include "runtime/threads/thread.h"

namespace tosca::jit {

// ---- In the graph. The nodes are calls that never throw, and lack only their states. ----

// The check whose exception that function of the runtime throws; kNone for any other function.
operations::Check checkOf(const void* thrower);
// A site for the place of the state, as a constant.
Node* addThrowSite(Compilation& compilation, const FrameState* state, operations::Check check);

// Gives the exception of a failed check, whose class is `type`. The arguments are those of its thrower. An
// object among them becomes the second input, for the caller to replace with the mirror of its class.
Node* newFailureMaker(Graph& graph, Class* type, Node* site, std::initializer_list<Node*> arguments);
// Does what the native Throwable.fillInStackTrace would have done at the site. With a zero, nothing.
Node* newTraceFiller(Graph& graph, Node* throwable, Node* site);
bool makesFailure(const Node* node);
bool fillsTrace(const Node* node);

// ---- When the code runs ----

// Does either of the two for an object that exists. The thread's top frame is that of the site's code. False if the
// message does not fit in the heap, which throws, or if the trace does not, which is then left out.
bool completeThrowable(Thread* thread, Object* throwable, int32_t site, const operations::CheckedValues& values);

}  // namespace tosca::jit
