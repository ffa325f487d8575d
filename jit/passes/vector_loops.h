// Vectorisation. The loop stays as it is, but a second one comes before it, which does all the rounds that are sure to
// be plain. The first round that might leave the loop or throw is the loop's own, and so are all after it.
//
//   for (i = 0; i < n; i++)                 left = min(n, a.length, b.length), or 0 if the streams overlap too closely
//     a[i] += b[i];             becomes     while (left > 0) { poll; done = VectorRounds(min(left, 65536), ...);
//                                                              i += done; left -= done; }
//                                           for (; i < n; i++) a[i] += b[i];
//
// Its invariant: whenever the new loop polls or ends, memory and the phis are as the old one would have them at its
// header. So it needs no guard, and the old poll's frame state serves for both.
#pragma once

#include "jit/builder/builder.h"
#include "jit/passes/copies.h"
#include "jit/vectors/selection.h"

namespace tosca::jit {

// Null if the loop is not worth it, or not simple enough.
const VectorPlan* planVectorLoop(Compilation& compilation, const Loop& loop);

// For the rebuilder, at the end of the loop's preheader. Changes `phis`, the values with which the loop is entered.
// False if it turns out that no round could be done so.
bool buildVectorLoop(Builder& build, Copies& copies, const VectorPlan& plan, ValueList& phis);

}  // namespace tosca::jit
