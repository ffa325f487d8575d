// AES in its common modes, and ChaCha20. OpenSSL does the whole blocks; this file finds the JDK's state, and keeps it
// as Java would. AES is left to Java where the processor has no instructions for it.
#include <immintrin.h>

#include <optional>

#include "interp/shared/intrinsics/leaf_support.h"
#include "interp/shared/intrinsics/openssl.h"
#include "runtime/library/algorithms.h"
#include "runtime/objects/known.h"

namespace tosca::interp::leaves {
namespace {

constexpr int kAesBlockBytes = 16;
constexpr int kChaChaBlockBytes = 64;
constexpr int64_t kCounterValues = int64_t{1} << 32;

// The JDK keeps each round's key as four big-endian ints. For decrypting, the last round's comes first.
class Aes {
 public:
  // Not usable unless the cipher is AES.
  Aes(Object* cipher, bool encrypts)
      : keys_(cipher != nullptr && classOf(cipher) == loadedClass(library::kAESCrypt)
                  ? readField(library::AESCrypt::K, cipher)
                  : nullptr),
        rounds_(keys_ != nullptr ? keys_->length / 4 - 1 : 0),
        encrypts_(encrypts) {}

  static Aes ofMode(Object* mode, bool encrypts) {
    return {readField(library::FeedbackCipher::embeddedCipher, mode), encrypts};
  }

  bool isUsable() const { return (rounds_ == 10 || rounds_ == 12 || rounds_ == 14) && __builtin_cpu_supports("aes"); }

  // One block does not repay copying the keys.
  [[gnu::target("aes,ssse3")]] __m128i transform(__m128i block) const {
    block = _mm_xor_si128(block, key(0));
    for (int round = 1; round < rounds_; round++) {
      block = encrypts_ ? _mm_aesenc_si128(block, key(round)) : _mm_aesdec_si128(block, key(round));
    }
    return encrypts_ ? _mm_aesenclast_si128(block, key(rounds_)) : _mm_aesdeclast_si128(block, key(rounds_));
  }

  [[gnu::target("ssse3")]] openssl::AesKey forOpenSsl() const {
    openssl::prepare();
    openssl::AesKey copy;
    for (int round = 0; round <= rounds_; round++) store(copy.roundKeys[round], key(round));
    copy.middleRounds = rounds_ - 1;
    return copy;
  }

 private:
  [[gnu::target("ssse3")]] __m128i key(int round) const {
    const __m128i swapEachInt = _mm_setr_epi8(3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12);
    const int place = encrypts_ ? round : round < rounds_ ? round + 1 : 0;
    return _mm_shuffle_epi8(load<__m128i>(keys_->elements<char>() + kAesBlockBytes * place), swapEachInt);
  }

  Array* keys_;
  int rounds_;
  bool encrypts_;
};

// What is left of a call's input and output, which are the same bytes or do not overlap.
struct Stream {
  const char* input;
  char* output;
  int64_t length;

  // Empty if a range is wrong, or if Java would read bytes that it has written. It may move the input to the output, so
  // a leaf asks for it last, and does not decline afterwards.
  static std::optional<Stream> open(Array* input, int32_t from, int32_t length, Array* output, int32_t to) {
    if (!mayStream(input, from, length) || !holds(output, to, length)) return std::nullopt;
    Stream stream{input->elements<char>() + from, output->elements<char>() + to, length};
    if (input == output && to != from && std::abs(to - from) < length) {
      if (to > from) return std::nullopt;
      stream.input = static_cast<char*>(std::memmove(stream.output, stream.input, length));
    }
    return stream;
  }

  void skip(int64_t bytes) {
    input += bytes;
    output += bytes;
    length -= bytes;
  }

  // Uses bytes of a key stream from `start` up to `end` at most, and returns where it has stopped.
  int32_t combineWith(Array* keyStream, int32_t start, int32_t end) {
    const auto count = static_cast<int32_t>(std::clamp<int64_t>(int64_t{end} - start, 0, length));
    const char* keys = keyStream->elements<char>() + start;
    int32_t i = 0;
    for (; i + kVectorBytes <= count; i += kVectorBytes)
      store(output + i, load<__m128i>(input + i) ^ load<__m128i>(keys + i));
    for (; i < count; i++) output[i] = static_cast<char>(input[i] ^ keys[i]);
    skip(count);
    return start + count;
  }
};

}  // namespace

template <bool kEncrypts>
LeafResult aesBlock(Object* cipher, Array* input, int32_t from, Array* output, int32_t to) {
  const Aes aes(cipher, kEncrypts);
  if (!aes.isUsable() || !holds(input, from, kAesBlockBytes) || !holds(output, to, kAesBlockBytes)) return kDeclined;
  store(output->elements<char>() + to, aes.transform(load<__m128i>(input->elements<char>() + from)));
  return {};
}
template LeafResult aesBlock<true>(Object*, Array*, int32_t, Array*, int32_t);
template LeafResult aesBlock<false>(Object*, Array*, int32_t, Array*, int32_t);

template <bool kEncrypts>
LeafResult aesCodeBook(Object* mode, Array* input, int32_t from, int32_t length, Array* output, int32_t to) {
  const Aes aes = Aes::ofMode(mode, kEncrypts);
  if (!aes.isUsable() || length % kAesBlockBytes != 0) return kDeclined;
  const std::optional<Stream> stream = Stream::open(input, from, length, output, to);
  if (!stream) return kDeclined;
  const openssl::AesKey key = aes.forOpenSsl();
  openssl::aesni_ecb_encrypt(stream->input, stream->output, length, &key, kEncrypts);
  return answer(length);
}
template LeafResult aesCodeBook<true>(Object*, Array*, int32_t, int32_t, Array*, int32_t);
template LeafResult aesCodeBook<false>(Object*, Array*, int32_t, int32_t, Array*, int32_t);

template <bool kEncrypts>
LeafResult aesChaining(Object* mode, Array* input, int32_t from, int32_t length, Array* output, int32_t to) {
  const Aes aes = Aes::ofMode(mode, kEncrypts);
  Array* chain = readField(library::CipherBlockChaining::r, mode);
  // To decrypt, Java reads each block again after it has written one.
  const bool rereadsOutput = !kEncrypts && input == output && std::abs(int64_t{to} - from) < kAesBlockBytes;
  if (!aes.isUsable() || length % kAesBlockBytes != 0 || !holds(chain, 0, kAesBlockBytes) || rereadsOutput) {
    return kDeclined;
  }
  const std::optional<Stream> stream = Stream::open(input, from, length, output, to);
  if (!stream) return kDeclined;
  const openssl::AesKey key = aes.forOpenSsl();
  openssl::aesni_cbc_encrypt(stream->input, stream->output, length, &key, chain->elements<char>(), kEncrypts);
  return answer(length);
}
template LeafResult aesChaining<true>(Object*, Array*, int32_t, int32_t, Array*, int32_t);
template LeafResult aesChaining<false>(Object*, Array*, int32_t, int32_t, Array*, int32_t);

LeafResult aesCounterMode(Object* mode, Array* input, int32_t from, int32_t length, Array* output, int32_t to) {
  const Aes aes = Aes::ofMode(mode, /*encrypts=*/true);
  Array* counterBytes = readField(library::CounterMode::counter, mode);
  Array* keyStream = readField(library::CounterMode::encryptedCounter, mode);
  int32_t used = readField(library::CounterMode::used, mode);
  if (!aes.isUsable() || used < 0 || !holds(counterBytes, 0, kAesBlockBytes) || !holds(keyStream, 0, kAesBlockBytes)) {
    return kDeclined;
  }
  std::optional<Stream> stream = Stream::open(input, from, length, output, to);
  if (!stream) return kDeclined;

  Wide counter = swapBytes(load<Wide>(counterBytes->elements<char>()));
  auto counterBlock = [&] { return _mm_set_epi64x(__builtin_bswap64(counter), __builtin_bswap64(counter >> 64)); };
  used = stream->combineWith(keyStream, used, kAesBlockBytes);
  constexpr int kWorthCopyingKeys = 6;  // blocks
  while (stream->length >= kWorthCopyingKeys * kAesBlockBytes) {
    const int64_t blocks = std::min(stream->length / kAesBlockBytes, kCounterValues - static_cast<uint32_t>(counter));
    const openssl::AesKey key = aes.forOpenSsl();
    const __m128i first = counterBlock();
    openssl::aesni_ctr32_encrypt_blocks(stream->input, stream->output, blocks, &key, &first);
    stream->skip(blocks * kAesBlockBytes);
    counter += blocks;
  }
  for (; stream->length > 0; counter++) {
    store(keyStream->elements<char>(), aes.transform(counterBlock()));
    used = stream->combineWith(keyStream, 0, kAesBlockBytes);
  }
  store(counterBytes->elements<char>(), counterBlock());
  writeField(library::CounterMode::used, mode, used);
  return answer(length);
}

// RFC 8439. A call in which the counter might wrap around or run out is left to Java.
LeafResult chaCha20(Object* cipher, Array* input, int32_t from, int32_t length, Array* output, int32_t to) {
  namespace rows = library::ChaCha20Cipher;
  constexpr int kStateWords = 16;
  Array* stateWords = readField(rows::startState, cipher);
  Array* keyStream = readField(rows::keyStream, cipher);
  if (!holds(stateWords, 0, kStateWords) || !holds(keyStream, 0, kChaChaBlockBytes)) return kDeclined;
  const bool hasLimit = library::holds(rows::keyStrLimit.versions);
  const int32_t limit = hasLimit ? readField(rows::keyStrLimit, cipher) : keyStream->length;
  int32_t used = readField(rows::keyStrOffset, cipher);
  int64_t counter = readField(rows::counter, cipher);
  const int64_t mostBlocks = length / kChaChaBlockBytes + 1;
  if (!holds(keyStream, used, int64_t{limit} - used) || (!hasLimit && limit != kChaChaBlockBytes) ||
      static_cast<uint32_t>(counter) + mostBlocks >= kCounterValues ||
      counter >= readField(rows::finalCounterValue, cipher) - mostBlocks) {
    return kDeclined;
  }
  std::optional<Stream> stream = Stream::open(input, from, length, output, to);
  if (!stream) return kDeclined;

  openssl::prepare();
  // The state is four constants, the key, the counter's place and the nonce.
  const uint32_t* state = stateWords->elements<uint32_t>();
  auto encrypt = [&](char* target, const char* source, int64_t blocks) {
    const uint32_t counterAndNonce[] = {static_cast<uint32_t>(counter), state[13], state[14], state[15]};
    openssl::ChaCha20_ctr32(target, source, blocks * kChaChaBlockBytes, state + 4, counterAndNonce);
    counter += blocks;
  };
  used = stream->combineWith(keyStream, used, limit);
  if (const int64_t blocks = stream->length / kChaChaBlockBytes; blocks > 0) {
    encrypt(stream->output, stream->input, blocks);
    stream->skip(blocks * kChaChaBlockBytes);
  }
  if (stream->length > 0) {
    static constexpr char kZeros[kChaChaBlockBytes] = {};
    encrypt(keyStream->elements<char>(), kZeros, 1);
    used = stream->combineWith(keyStream, 0, kChaChaBlockBytes);
    if (hasLimit) writeField(rows::keyStrLimit, cipher, kChaChaBlockBytes);
  }
  writeField(rows::keyStrOffset, cipher, used);
  writeField(rows::counter, cipher, counter);
  return {};
}

}  // namespace tosca::interp::leaves
