// OpenSSL asks what the processor can do as soon as it is loaded. Under a hypervisor each question is a trap, so the
// linker sends that call here, and it is made only by a program that needs the answers.
#include "interp/shared/intrinsics/openssl.h"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's --wrap names these
extern "C" {
void __real_OPENSSL_cpuid_setup();
void __wrap_OPENSSL_cpuid_setup() {}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace tosca::interp::openssl {

void prepare() { [[maybe_unused]] static const bool isPrepared = (__real_OPENSSL_cpuid_setup(), true); }

}  // namespace tosca::interp::openssl
