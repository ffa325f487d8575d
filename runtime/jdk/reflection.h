// Between the VM's members and the objects of java.lang.reflect. A member's `slot` is its index in its class.
#pragma once

#include <initializer_list>
#include <span>

#include "runtime/base/function_ref.h"
#include "runtime/objects/method.h"
#include "runtime/threads/thread.h"

namespace tosca {

// A Method, or a Constructor for <init>.
Object* reflectMethod(Thread* thread, Method* method);
Object* reflectField(Thread* thread, Field* field);

// These never collect.
Method* methodFromReflected(Object* executable);
Field* fieldFromReflected(Object* field);

// Final, and beyond the reach of setAccessible(): static, or in a hidden class or a record.
bool isTrustedFinal(const Field* field);
bool isRecord(const Class* type);

// As getModifiers() has them.
int32_t modifiersOf(const Method* method);
int32_t modifiersOf(const Field* field);

// A widening primitive conversion (JLS 5.1.2), or none if the types are the same. False if there is no such thing.
bool widen(Type from, Type to, Value& value);
// Unboxes and widens an argument or an array element. Throws IllegalArgumentException; collects only then.
bool unboxAs(Thread* thread, Object* object, Type type, Value& value);

// An array of `count` elements, the result of `element` for each index. That may collect, and may throw.
Array* makeArray(Thread* thread, Class* elementClass, size_t count, FunctionRef<Object*(size_t index)> element);
Array* makeClassArray(Thread* thread, std::span<Class* const> classes);
// The body of an annotation attribute; null if it is empty.
Array* annotationBytes(Thread* thread, classfile::Bytes bytes);

// Whether the entry has one of the tags, where nothing has checked an index yet. Throws IllegalArgumentException.
bool checkPoolEntry(Thread* thread, const classfile::ConstantPool& pool, int32_t index,
                    std::initializer_list<classfile::Tag> tags);

// The Class[] that a Method or Constructor has, not a copy. Never collects.
Array* parameterTypesOf(Object* executable);

}  // namespace tosca
