// The templates of the intrinsics that are not leaf functions (interp/shared/intrinsics/intrinsics.h).
#pragma once

#include <span>

#include "interp/shared/intrinsics/intrinsics.h"
#include "interp/shared/templates/macro_assembler.h"

namespace tosca::interp::templates {

// Those on floats and doubles. `result` is an integer register for kRoundHalfUp, and otherwise a vector register, which
// may be an argument. No other argument changes, and `scratch` is apart from them all.
void floatIntrinsic(MacroAssembler& as, const Intrinsic& intrinsic, const x86::Reg& result,
                    std::span<const Xmm> arguments, const Xmm& scratch);

// The others, but for Unsafe's accesses. `arguments` are integer registers, the receiver first and not null, and stay
// as they are. kMultiplyHigh uses rax and rdx, which are no arguments, and its `result` is rdx; any other `result` may
// be an argument unless the intrinsic may decline.
void integerIntrinsic(MacroAssembler& as, const Intrinsic& intrinsic, const Gp& result, std::span<const Gp> arguments,
                      const Label& declined);

// Unsafe's accesses. `place` is base + offset, where a null base adds nothing, and `values` are the arguments after the
// offset, in integer registers. The result is in rax, and neither that nor `scratch` is any other operand. Any access
// here may raise SIGBUS.
void unsafeAccess(MacroAssembler& as, const Intrinsic& intrinsic, Mem place, std::span<const Gp> values,
                  const Gp& scratch);

}  // namespace tosca::interp::templates
