// The native half of JniTest.java.
#include <jni.h>

#include <cstdio>
#include <cstring>
#include <string>

#define NATIVE(Result, name, ...)                                               \
  extern "C" JNIEXPORT Result Java_JniTest_##name([[maybe_unused]] JNIEnv* env, \
                                                  [[maybe_unused]] jclass self __VA_OPT__(, ) __VA_ARGS__)

#define REQUIRE(condition) ((condition) ? void() : env->FatalError(#condition))

namespace {

jclass baseClass = nullptr;

std::string textOf(JNIEnv* env, jstring string) {
  const char* characters = env->GetStringUTFChars(string, nullptr);
  std::string text = characters;
  env->ReleaseStringUTFChars(string, characters);
  return text;
}

jobjectArray pairOf(JNIEnv* env, jobject first, jobject second) {
  jobjectArray pair = env->NewObjectArray(2, env->FindClass("java/lang/Object"), first);
  env->SetObjectArrayElement(pair, 1, second);
  return pair;
}

void collect(JNIEnv* env) {
  jclass system = env->FindClass("java/lang/System");
  env->CallStaticVoidMethod(system, env->GetStaticMethodID(system, "gc", "()V"));
}

bool holdsLock(JNIEnv* env, jobject object) {
  jclass thread = env->FindClass("java/lang/Thread");
  return env->CallStaticBooleanMethod(thread, env->GetStaticMethodID(thread, "holdsLock", "(Ljava/lang/Object;)Z"),
                                      object);
}

jint answer(JNIEnv* /*env*/, jclass /*self*/) { return 42; }

}  // namespace

extern "C" JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void* /*reserved*/) {
  JNIEnv* env = nullptr;
  if (vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_10) != JNI_OK) return JNI_ERR;
  void* slots[sizeof(JNINativeInterface_) / sizeof(void*)];
  std::memcpy(slots, env->functions, sizeof slots);
  for (size_t i = 4; i < std::size(slots); i++) REQUIRE(slots[i] != nullptr);  // the first four are reserved

  baseClass = static_cast<jclass>(env->NewGlobalRef(env->FindClass("JniTest$Base")));
  JNINativeMethod method{const_cast<char*>("registered"), const_cast<char*>("()I"), reinterpret_cast<void*>(answer)};
  REQUIRE(env->RegisterNatives(env->FindClass("JniTest"), &method, 1) == JNI_OK);
  return JNI_VERSION_10;
}

// ---- Arguments, results and binding ----

NATIVE(jstring, spread, jbyte a, jdouble b, jchar c, jfloat d, jstring e, jdouble f, jshort g, jdouble h, jlong i,
       jdouble j, jint k, jdouble l, jobject m, jdouble n, jboolean o, jdouble p, jint q, jfloat r, jdouble s) {
  collect(env);
  char text[200];
  std::snprintf(text, sizeof text, "%d %g %d %g %d %g %d %g %ld %g %d %g %s %g %d %g %d %g %g", a, b, c, d,
                env->GetStringLength(e), f, g, h, i, j, k, l, m == nullptr ? "null" : "object", n, o, p, q, r, s);
  return env->NewStringUTF(text);
}

// Each counts as often as its position, so that the order matters.
NATIVE(jlong, sum, jlong a, jlong b, jlong c, jlong d, jlong e, jlong f, jlong g, jlong h, jlong i, jlong j, jlong k,
       jlong l, jlong m, jlong n, jlong o, jlong p) {
  jlong total = 0;
  jlong position = 0;
  for (jlong value : {a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p}) total += ++position * value;
  return total;
}

// These leave rubbish above the result's bits, as the calling convention allows.
NATIVE(jlong, asBoolean, jlong bits) { return bits; }
NATIVE(jlong, asByte, jlong bits) { return bits; }
NATIVE(jlong, asChar, jlong bits) { return bits; }
NATIVE(jlong, asShort, jlong bits) { return bits; }

NATIVE(jfloat, half, jfloat value) { return value / 2; }
NATIVE(jint, overloaded__I, jint value) { return value + 1; }
NATIVE(jint, overloaded___3Ljava_lang_String_2, jarray values) { return env->GetArrayLength(values); }
NATIVE(jint, odd_1n_000e4me_00024) { return 7; }
NATIVE(void, unregister) { env->UnregisterNatives(self); }
NATIVE(jboolean, holdsOwnLock) { return holdsLock(env, self); }

// ---- Calls, fields and classes ----

NATIVE(jobject, callJoin, jint form) {
  jmethodID join = env->GetStaticMethodID(baseClass, "join", "(ZBCSIJFDLjava/lang/Object;)Ljava/lang/String;");
  jobject nine = env->NewStringUTF("nine");
  if (form == 0) {
    return env->functions->CallStaticObjectMethod(env, baseClass, join, JNI_TRUE, -2, 65533, -4, 5, jlong{-6}, 7.5F,
                                                  8.5, nine);
  }
  jvalue values[] = {{.z = JNI_TRUE}, {.b = -2},   {.c = 65533}, {.s = -4},  {.i = 5},
                     {.j = -6},       {.f = 7.5F}, {.d = 8.5},   {.l = nine}};
  return env->CallStaticObjectMethodA(baseClass, join, values);
}

NATIVE(jobject, callWho, jobject receiver, jboolean isVirtual) {
  jmethodID who = env->GetMethodID(baseClass, "who", "()Ljava/lang/String;");
  return isVirtual ? env->CallObjectMethod(receiver, who) : env->CallNonvirtualObjectMethod(receiver, baseClass, who);
}

NATIVE(jobject, construct, jclass type, jint value) {
  return env->NewObject(type, env->GetMethodID(type, "<init>", "(I)V"), value);
}

NATIVE(jobject, allocate, jclass type) { return env->AllocObject(type); }

NATIVE(void, copyFields, jobject from, jobject to) {
  jclass derived = env->GetObjectClass(to);
  REQUIRE(env->IsAssignableFrom(derived, baseClass) && !env->IsInstanceOf(from, derived));
  auto copy = [&](const char* name, const char* descriptor, auto get, auto set) {
    jfieldID field = env->GetFieldID(derived, name, descriptor);
    (env->*set)(to, field, (env->*get)(from, field));
  };
  copy("z", "Z", &JNIEnv::GetBooleanField, &JNIEnv::SetBooleanField);
  copy("b", "B", &JNIEnv::GetByteField, &JNIEnv::SetByteField);
  copy("c", "C", &JNIEnv::GetCharField, &JNIEnv::SetCharField);
  copy("s", "S", &JNIEnv::GetShortField, &JNIEnv::SetShortField);
  copy("i", "I", &JNIEnv::GetIntField, &JNIEnv::SetIntField);
  copy("j", "J", &JNIEnv::GetLongField, &JNIEnv::SetLongField);
  copy("f", "F", &JNIEnv::GetFloatField, &JNIEnv::SetFloatField);
  copy("d", "D", &JNIEnv::GetDoubleField, &JNIEnv::SetDoubleField);
  copy("l", "Ljava/lang/Object;", &JNIEnv::GetObjectField, &JNIEnv::SetObjectField);
  jfieldID total = env->GetStaticFieldID(derived, "total", "J");
  env->SetStaticLongField(derived, total, env->GetStaticLongField(baseClass, total) + (jlong{1} << 50));
}

NATIVE(jobject, reflectBack, jobject method, jobject field) {
  return pairOf(env, env->ToReflectedMethod(baseClass, env->FromReflectedMethod(method), JNI_FALSE),
                env->ToReflectedField(baseClass, env->FromReflectedField(field), JNI_FALSE));
}

NATIVE(jclass, find, jstring name) { return env->FindClass(textOf(env, name).c_str()); }

NATIVE(jclass, define, jobject loader, jbyteArray array) {
  jbyte* bytes = env->GetByteArrayElements(array, nullptr);
  jclass type = env->DefineClass(nullptr, loader, bytes, env->GetArrayLength(array));
  env->ReleaseByteArrayElements(array, bytes, JNI_ABORT);
  return type;
}

NATIVE(void, findMember, jclass holder, jstring name, jstring descriptor) {
  std::string type = textOf(env, descriptor);
  if (type[0] == '(') {
    env->GetMethodID(holder, textOf(env, name).c_str(), type.c_str());
  } else {
    env->GetFieldID(holder, textOf(env, name).c_str(), type.c_str());
  }
}

NATIVE(jobject, describe, jclass type) { return pairOf(env, env->GetSuperclass(type), env->GetModule(type)); }

NATIVE(jint, recurse, jint depth) {
  return env->CallStaticIntMethod(self, env->GetStaticMethodID(self, "again", "(I)I"), depth);
}

// ---- Strings and arrays ----

NATIVE(jstring, throughUtf8, jstring text) { return env->NewStringUTF(textOf(env, text).c_str()); }
NATIVE(jint, utfLength, jstring text) { return env->GetStringUTFLength(text); }

NATIVE(jstring, throughCritical, jstring text) {
  jchar copy[16];
  jsize length = env->GetStringLength(text);
  const jchar* characters = env->GetStringCritical(text, nullptr);
  std::memcpy(copy, characters, length * sizeof(jchar));
  env->ReleaseStringCritical(text, characters);
  return env->NewString(copy, length);
}

NATIVE(jstring, region, jstring text, jint start, jint length) {
  char buffer[32];
  env->GetStringUTFRegion(text, start, length, buffer);
  return env->ExceptionCheck() ? nullptr : env->NewStringUTF(buffer);
}

NATIVE(void, doubleElements, jintArray array, jint mode) {
  jint* elements = env->GetIntArrayElements(array, nullptr);
  for (jsize i = 0; i < env->GetArrayLength(array); i++) elements[i] *= 2;
  env->ReleaseIntArrayElements(array, elements, mode);
}

NATIVE(jlongArray, slice, jlongArray array, jint start, jint length) {
  jlong buffer[8];
  jlongArray result = env->NewLongArray(length);
  if (result != nullptr) env->GetLongArrayRegion(array, start, length, buffer);
  if (!env->ExceptionCheck()) env->SetLongArrayRegion(result, 0, length, buffer);
  return result;
}

NATIVE(void, store, jobjectArray array, jint index, jobject value) { env->SetObjectArrayElement(array, index, value); }

NATIVE(void, copyCritically, jbyteArray from, jbyteArray to) {
  jsize length = env->GetArrayLength(from);
  auto* source = static_cast<volatile jbyte*>(env->GetPrimitiveArrayCritical(from, nullptr));
  auto* destination = static_cast<jbyte*>(env->GetPrimitiveArrayCritical(to, nullptr));
  for (jsize i = 0; i < length; i++) destination[i] = source[i];
  env->ReleasePrimitiveArrayCritical(to, destination, 0);
  env->ReleasePrimitiveArrayCritical(from, const_cast<jbyte*>(source), JNI_ABORT);
}

NATIVE(jobject, rewrap, jobject buffer) {
  void* address = env->GetDirectBufferAddress(buffer);
  return address != nullptr ? env->NewDirectByteBuffer(address, env->GetDirectBufferCapacity(buffer)) : nullptr;
}

// ---- Exceptions, references and monitors ----

NATIVE(void, throwNew, jclass type, jstring message) {
  env->ThrowNew(type, message != nullptr ? textOf(env, message).c_str() : nullptr);
  // These may be called with an exception pending, and leave it so.
  env->PushLocalFrame(1);
  env->PopLocalFrame(nullptr);
  env->DeleteLocalRef(type);
}

NATIVE(jthrowable, catchFrom, jobject action) {
  env->CallVoidMethod(action, env->GetMethodID(env->FindClass("java/lang/Runnable"), "run", "()V"));
  jthrowable thrown = env->ExceptionOccurred();
  env->ExceptionClear();
  return thrown;
}

NATIVE(jobject, checkReferences, jobject argument) {
  jobject global = env->NewGlobalRef(argument);
  jweak kept = env->NewWeakGlobalRef(argument);
  REQUIRE(env->GetObjectRefType(argument) == JNILocalRefType);
  REQUIRE(env->GetObjectRefType(global) == JNIGlobalRefType);
  REQUIRE(env->GetObjectRefType(kept) == JNIWeakGlobalRefType);

  jobject deleted = env->NewIntArray(1);
  jweak lostByDeleting = env->NewWeakGlobalRef(deleted);
  env->DeleteLocalRef(deleted);

  env->PushLocalFrame(1000);
  jweak lostByPopping = env->NewWeakGlobalRef(env->NewIntArray(1));
  jarray many[500];
  for (jsize i = 0; i < 500; i++) many[i] = env->NewByteArray(i);
  collect(env);
  for (jsize i = 0; i < 500; i++) REQUIRE(env->GetArrayLength(many[i]) == i);
  REQUIRE(!env->IsSameObject(lostByPopping, nullptr));
  jobject result = env->PopLocalFrame(env->NewLocalRef(kept));

  collect(env);
  REQUIRE(env->IsSameObject(lostByDeleting, nullptr) && env->NewLocalRef(lostByPopping) == nullptr);
  REQUIRE(env->IsSameObject(kept, argument) && env->IsSameObject(global, argument));
  REQUIRE(env->MonitorEnter(global) == JNI_OK && holdsLock(env, argument));
  REQUIRE(env->MonitorExit(argument) == JNI_OK && !holdsLock(env, argument));
  env->DeleteGlobalRef(global);
  for (jweak weak : {kept, lostByDeleting, lostByPopping}) env->DeleteWeakGlobalRef(weak);
  env->DeleteLocalRef(self);
  env->PushLocalFrame(1);  // returning pops it
  return result;
}

NATIVE(void, exitUnowned, jobject lock) { env->MonitorExit(lock); }
