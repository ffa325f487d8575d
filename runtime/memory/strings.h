// Making java.lang.Strings, and the weak table of the interned ones.
#pragma once

#include <string_view>

#include "runtime/threads/thread.h"

namespace tosca {

// Takes UTF-8, modified or standard.
Object* newString(Thread* thread, std::string_view text);
Object* newString(Thread* thread, std::u16string_view text);

Object* internString(Thread* thread, std::string_view text);
Object* internString(Thread* thread, Object* string);

}  // namespace tosca
