// The routines that Tosca takes from OpenSSL's static libcrypto. They are the assembly under its public interface: they
// allocate nothing, and work on a state that the caller keeps, as the JDK does. OpenSSL installs no header for them.
// Each chooses its instructions by the processor, once openssl::prepare() has been called.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tosca::interp::openssl {

void prepare();

struct AesKey {
  char roundKeys[15][16];  // in the order of their use
  int32_t middleRounds;    // all but the last
};
using GaloisTable = uint64_t[32];

// NOLINTBEGIN(readability-identifier-naming): the names are OpenSSL's
extern "C" {

// These mix whole blocks into a state of words in the processor's byte order.
void ossl_md5_block_asm_data_order(void* state, const void* blocks, size_t count);
void sha1_block_data_order(void* state, const void* blocks, size_t count);
void sha256_block_data_order(void* state, const void* blocks, size_t count);
void sha512_block_data_order(void* state, const void* blocks, size_t count);
size_t SHA3_absorb(void* state, const void* blocks, size_t bytes, size_t blockBytes);

// For all ciphers, the input is the output or does not overlap it. These three need the AES instructions.
void aesni_ecb_encrypt(const char* input, char* output, size_t bytes, const AesKey* key, int encrypts);
void aesni_cbc_encrypt(const char* input, char* output, size_t bytes, const AesKey* key, char* chain, int encrypts);
// These two count in 32 bits, which must not wrap around, and leave the caller's counter as it is.
void aesni_ctr32_encrypt_blocks(const char* input, char* output, size_t blocks, const AesKey* key, const void* counter);
void ChaCha20_ctr32(char* output, const char* input, size_t bytes, const uint32_t* key,
                    const uint32_t* counterAndNonce);

// The key is two numbers, the higher first, and the hash 16 big-endian bytes. These need PCLMUL, and the last two AVX
// and MOVBE.
void gcm_init_clmul(GaloisTable table, const uint64_t* key);
void gcm_ghash_clmul(void* hash, const GaloisTable table, const char* blocks, size_t bytes);
void gcm_init_avx(GaloisTable table, const uint64_t* key);
void gcm_ghash_avx(void* hash, const GaloisTable table, const char* blocks, size_t bytes);

// For two limbs or more, and factors below the modulus. It squares faster if they are one pointer.
int bn_mul_mont(uint64_t* product, const uint64_t* x, const uint64_t* y, const uint64_t* modulus,
                const uint64_t* inverse, int limbs);
}
// NOLINTEND(readability-identifier-naming)

}  // namespace tosca::interp::openssl
