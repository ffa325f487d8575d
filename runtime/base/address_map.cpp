#include "runtime/base/address_map.h"

#include <sys/mman.h>

namespace tosca {

bool reserve(AddressRange range, bool executable) {
  void* wanted = reinterpret_cast<void*>(range.begin);
  int protection = PROT_READ | PROT_WRITE | (executable ? PROT_EXEC : 0);
  return mmap(wanted, range.size(), protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1,
              0) == wanted;
}

}  // namespace tosca
