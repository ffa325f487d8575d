// The native methods of HotNatives.java.
#include <jni.h>

#include <cfenv>
#include <initializer_list>

extern "C" {

// Java declares narrower results for these, and must ignore the other bits.
#define WIDE(name) \
  JNIEXPORT jlong Java_HotNatives_##name(JNIEnv* /*env*/, jclass /*type*/, jlong bits) { return bits; }
WIDE(asBoolean)
WIDE(asByte)
WIDE(asChar)
WIDE(asShort)
WIDE(asInt)

JNIEXPORT jfloat Java_HotNatives_halve(JNIEnv* /*env*/, jobject /*self*/, jfloat value) { return value / 2; }

// More integers and more floats than there are registers for.
JNIEXPORT jdouble Java_HotNatives_weigh(JNIEnv* env, jclass /*type*/, jbyte i0, jdouble d0, jlong i1, jfloat d1,
                                        jintArray i2, jdouble d2, jchar i3, jdouble d3, jdouble d4, jdouble d5,
                                        jintArray i4, jdouble d6, jdouble d7, jfloat d8, jshort i5, jdouble d9) {
  const auto lengthOf = [env](jintArray array) { return array != nullptr ? env->GetArrayLength(array) : -1; };
  jdouble sum = 0;
  for (const jlong each : {jlong{i0}, i1, jlong{lengthOf(i2)}, jlong{i3}, jlong{lengthOf(i4)}, jlong{i5}}) {
    sum = 3 * sum + static_cast<jdouble>(each);
  }
  for (const jdouble each : {d0, jdouble{d1}, d2, d3, d4, d5, d6, d7, jdouble{d8}, d9}) sum = 3 * sum + each;
  return sum;
}

// Calls back while it holds that many local references, in a frame that it does not pop.
JNIEXPORT jobject Java_HotNatives_around(JNIEnv* env, jclass type, jobject kept, jint references) {
  if (references % 2 != 0) env->PushLocalFrame(references);
  jobject last = kept;
  for (jint count = 0; count < references; count++) last = env->NewLocalRef(kept);
  env->CallStaticVoidMethod(type, env->GetStaticMethodID(type, "inside", "()V"));
  if (env->ExceptionCheck() != JNI_FALSE) return last;
  return env->GetStaticMethodID(type, "inside", "()V") != nullptr ? last : nullptr;
}

JNIEXPORT void Java_HotNatives_roundDownwards(JNIEnv* /*env*/, jclass /*type*/) { std::fesetround(FE_DOWNWARD); }

JNIEXPORT void Java_HotNatives_unregister(JNIEnv* env, jclass type) { env->UnregisterNatives(type); }
}
