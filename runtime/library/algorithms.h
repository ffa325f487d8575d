// What the leaves of supplied.def read and write, apart from their arguments and strings.
#pragma once

#include "runtime/library/rows.h"

namespace tosca::library {

JDK_CLASS(AbstractStringBuilder, "java/lang/AbstractStringBuilder", kAll);
JDK_FIELD(AbstractStringBuilder, value, "[B", kAll);
JDK_FIELD(AbstractStringBuilder, coder, "B", kAll);
JDK_FIELD(AbstractStringBuilder, count, "I", kAll);

JDK_CLASS(Base64Encoder, "java/util/Base64$Encoder", kAll);
JDK_FIELD(Base64Encoder, isURL, "Z", kAll);
JDK_FIELD(Base64Encoder, doPadding, "Z", kAll);
JDK_FIELD(Base64Encoder, linemax, "I", kAll);  // a multiple of four, or negative for one line
JDK_FIELD(Base64Encoder, newline, "[B", kAll);
JDK_CLASS(Base64Decoder, "java/util/Base64$Decoder", kAll);
JDK_FIELD(Base64Decoder, isURL, "Z", kAll);
JDK_FIELD(Base64Decoder, isMIME, "Z", kAll);

JDK_CLASS(DigestBase, "sun/security/provider/DigestBase", kAll);
JDK_FIELD(DigestBase, blockSize, "I", kAll);
JDK_CLASS(MD5, "sun/security/provider/MD5", kAll);
JDK_FIELD(MD5, state, "[I", kAll);
JDK_CLASS(SHA, "sun/security/provider/SHA", kAll);
JDK_FIELD(SHA, state, "[I", kAll);
JDK_CLASS(SHA2, "sun/security/provider/SHA2", kAll);
JDK_FIELD(SHA2, state, "[I", kAll);
JDK_CLASS(SHA5, "sun/security/provider/SHA5", kAll);
JDK_FIELD(SHA5, state, "[J", kAll);
JDK_CLASS(SHA3, "sun/security/provider/SHA3", kAll);
JDK_FIELD(SHA3, state, "[J", k25);  // in the others it may be a byte[], so only its name is used

JDK_CLASS(AESCrypt, "com/sun/crypto/provider/AESCrypt", kAll);
JDK_FIELD(AESCrypt, K, "[I", kAll);  // the round keys

JDK_CLASS(FeedbackCipher, "com/sun/crypto/provider/FeedbackCipher", kAll);
JDK_FIELD(FeedbackCipher, embeddedCipher, "Lcom/sun/crypto/provider/SymmetricCipher;", kAll);

JDK_CLASS(CipherBlockChaining, "com/sun/crypto/provider/CipherBlockChaining", kAll);
JDK_FIELD(CipherBlockChaining, r, "[B", kAll);  // the latest encrypted block

JDK_CLASS(CounterMode, "com/sun/crypto/provider/CounterMode", kAll);
JDK_FIELD(CounterMode, counter, "[B", kAll);
JDK_FIELD(CounterMode, encryptedCounter, "[B", kAll);  // the key stream
JDK_FIELD(CounterMode, used, "I", kAll);               // bytes of the key stream

JDK_CLASS(ChaCha20Cipher, "com/sun/crypto/provider/ChaCha20Cipher", kAll);
JDK_FIELD(ChaCha20Cipher, startState, "[I", kAll);
JDK_FIELD(ChaCha20Cipher, counter, "J", kAll);  // of the next block to be made
JDK_FIELD(ChaCha20Cipher, finalCounterValue, "J", kAll);
JDK_FIELD(ChaCha20Cipher, keyStream, "[B", kAll);
JDK_FIELD(ChaCha20Cipher, keyStrOffset, "I", kAll);    // where its unused bytes start
JDK_FIELD(ChaCha20Cipher, keyStrLimit, "I", k21To25);  // and end; without it, at the end of the array

JDK_CLASS(Poly1305, "com/sun/crypto/provider/Poly1305", kAll);
JDK_FIELD(Poly1305, a, "Lsun/security/util/math/MutableIntegerModuloP;", kAll);  // the sum
JDK_FIELD(Poly1305, r, "Lsun/security/util/math/IntegerModuloP;", kAll);         // the key
JDK_FIELD(Poly1305, block, "[B", kAll);
JDK_FIELD(Poly1305, blockOffset, "I", kAll);  // how many bytes wait there
JDK_CLASS(PolynomialElement, "sun/security/util/math/intpoly/IntegerPolynomial$Element", kAll);
JDK_FIELD(PolynomialElement, limbs, "[J", kAll);

// Their leaves call the JNI functions that these are bound to.
JDK_CLASS(StrictMath, "java/lang/StrictMath", kAll);
JDK_STATIC_METHOD(StrictMath, sin, "(D)D", k17);
JDK_STATIC_METHOD(StrictMath, cos, "(D)D", k17);
JDK_STATIC_METHOD(StrictMath, tan, "(D)D", k17);
JDK_STATIC_METHOD(StrictMath, asin, "(D)D", k17);
JDK_STATIC_METHOD(StrictMath, acos, "(D)D", k17);
JDK_STATIC_METHOD(StrictMath, atan, "(D)D", k17);
JDK_STATIC_METHOD(StrictMath, log, "(D)D", k17);
JDK_STATIC_METHOD(StrictMath, log10, "(D)D", k17);
JDK_STATIC_METHOD(StrictMath, sinh, "(D)D", k17);
JDK_STATIC_METHOD(StrictMath, cosh, "(D)D", k17);
JDK_STATIC_METHOD(StrictMath, tanh, "(D)D", k17);
JDK_STATIC_METHOD(StrictMath, expm1, "(D)D", k17);
JDK_STATIC_METHOD(StrictMath, log1p, "(D)D", k17);
JDK_STATIC_METHOD(StrictMath, atan2, "(DD)D", k17);

}  // namespace tosca::library
