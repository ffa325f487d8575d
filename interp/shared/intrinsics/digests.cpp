// The steps of MD5, SHA-1, SHA-2 and SHA-3 that mix whole blocks into the state. Padding and buffering stay in Java.
#include "interp/shared/intrinsics/leaf_support.h"
#include "interp/shared/intrinsics/openssl.h"
#include "runtime/library/algorithms.h"
#include "runtime/objects/known.h"

namespace tosca::interp::leaves {
namespace {

constexpr int kKeccakStateBytes = 200;

// Null unless the array has so many bytes.
void* stateIn(Array* array, int bytes) {
  return array != nullptr && holds(array, 0, bytes >> classOf(array)->elementShift) ? array->elements<char>() : nullptr;
}

// It is a long[] or a byte[], which even the updates of one version disagree about. The bytes are the same.
Array* keccakStateOf(Object* digest) {
  static const uint32_t offset = loadedClass(library::kSHA3)->findDeclaredField(library::SHA3::state.name())->offset;
  return static_cast<Array*>(gc::loadReference(digest, offset));
}

// False if it has done nothing.
bool mix(Digest kind, Object* digest, Array* input, int32_t from, int64_t blocks) {
  const int32_t blockBytes = readField(library::DigestBase::blockSize, digest);
  if (!mayStream(input, from, blocks * blockBytes)) return false;
  const char* bytes = input->elements<char>() + from;
  openssl::prepare();
  auto mixWith = [&](auto* routine, int expectedBlockBytes, Array* stateArray, int stateBytes) {
    void* state = blockBytes == expectedBlockBytes ? stateIn(stateArray, stateBytes) : nullptr;
    if (state != nullptr) routine(state, bytes, blocks);
    return state != nullptr;
  };
  switch (kind) {
    case Digest::kMd5:
      return mixWith(openssl::ossl_md5_block_asm_data_order, 64, readField(library::MD5::state, digest), 16);
    case Digest::kSha1: return mixWith(openssl::sha1_block_data_order, 64, readField(library::SHA::state, digest), 20);
    case Digest::kSha256:
      return mixWith(openssl::sha256_block_data_order, 64, readField(library::SHA2::state, digest), 32);
    case Digest::kSha512:
      return mixWith(openssl::sha512_block_data_order, 128, readField(library::SHA5::state, digest), 64);
    case Digest::kSha3: break;
  }
  void* state = stateIn(keccakStateOf(digest), kKeccakStateBytes);
  if (state == nullptr || blockBytes <= 0 || blockBytes > kKeccakStateBytes || blockBytes % 8 != 0) return false;
  openssl::SHA3_absorb(state, bytes, blocks * blockBytes, blockBytes);
  return true;
}

}  // namespace

template <Digest kKind>
LeafResult digestBlock(Object* digest, Array* bytes, int32_t from) {
  return mix(kKind, digest, bytes, from, 1) ? LeafResult{} : kDeclined;
}
template LeafResult digestBlock<Digest::kMd5>(Object*, Array*, int32_t);
template LeafResult digestBlock<Digest::kSha1>(Object*, Array*, int32_t);
template LeafResult digestBlock<Digest::kSha256>(Object*, Array*, int32_t);
template LeafResult digestBlock<Digest::kSha512>(Object*, Array*, int32_t);
template LeafResult digestBlock<Digest::kSha3>(Object*, Array*, int32_t);

// All blocks that start at `last` or before. Returns where they end.
LeafResult digestBlocks(Object* digest, Array* bytes, int32_t from, int32_t last) {
  const int32_t blockBytes = readField(library::DigestBase::blockSize, digest);
  if (from < 0 || last < from || blockBytes <= 0) return kDeclined;
  const int64_t blocks = int64_t{(last - from) / blockBytes} + 1;
  // In the order of Digest.
  const library::ClassRow* const classes[] = {&library::kMD5, &library::kSHA, &library::kSHA2, &library::kSHA5,
                                              &library::kSHA3};
  const auto* found =
      std::ranges::find_if(classes, [&](const auto* row) { return extendsBootClass(classOf(digest), *row); });
  if (found == std::end(classes) || !mix(static_cast<Digest>(found - classes), digest, bytes, from, blocks)) {
    return kDeclined;
  }
  return answer(static_cast<int32_t>(from + blocks * blockBytes));
}

}  // namespace tosca::interp::leaves
