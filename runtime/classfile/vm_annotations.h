// Finding the annotations that speak to the VM, such as @CallerSensitive.
#pragma once

#include <cstdint>

#include "runtime/classfile/class_file.h"

namespace tosca::classfile {

// The VmAnnotation bits of a RuntimeVisibleAnnotations attribute. Malformed annotations are no format error
// (JVMS 4.8), so the search just stops at one.
uint16_t findVmAnnotations(const ConstantPool& pool, Bytes attribute);

}  // namespace tosca::classfile
