// java.util.Base64: lines, padding, and the characters that MIME skips (RFC 2045). Wrong input is declined at the place
// where Java will throw.
#include "interp/shared/intrinsics/base64_groups.h"
#include "interp/shared/intrinsics/leaf_support.h"
#include "runtime/library/algorithms.h"
#include "runtime/objects/known.h"

namespace tosca::interp::leaves {
namespace {

using base64::Alphabet;

constexpr Alphabet kBasic("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/");
constexpr Alphabet kForUrls("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_");
constexpr uint8_t kPadding = '=';

const Alphabet& alphabetOf(Object* decoder) {
  return readField(library::Base64Decoder::isURL, decoder) ? kForUrls : kBasic;
}

}  // namespace

// Returns the length of the text.
LeafResult encodeBase64(Object* encoder, Array* source, int32_t from, int32_t end, Array* destination) {
  namespace rows = library::Base64Encoder;
  const Alphabet& alphabet = readField(rows::isURL, encoder) ? kForUrls : kBasic;
  const int64_t length = int64_t{end} - from;
  if (!mayStream(source, from, length) || source == destination) return kDeclined;
  int64_t groups = length / 3;
  const int64_t rest = length % 3;
  const int64_t restCharacters = rest == 0 ? 0 : readField(rows::doPadding, encoder) ? 4 : rest + 1;
  const int32_t lineGroups = readField(rows::linemax, encoder) / 4;
  Array* separator = readField(rows::newline, encoder);
  const int64_t separators = lineGroups > 0 && length > 0 ? (length - 1) / (int64_t{3} * lineGroups) : 0;
  if (separators > 0 && separator == nullptr) return kDeclined;
  const int64_t textLength = 4 * groups + restCharacters + (separators > 0 ? separators * separator->length : 0);
  if (!holds(destination, 0, textLength)) return kDeclined;

  const uint8_t* bytes = source->elements<uint8_t>() + from;
  uint8_t* text = destination->elements<uint8_t>();
  auto encode = [&](int64_t count) {
    base64::encodeGroups(bytes, count, text, alphabet);
    bytes += 3 * count;
    text += 4 * count;
    groups -= count;
  };
  for (int64_t line = 0; line < separators; line++) {
    encode(lineGroups);
    for (int32_t i = 0; i < separator->length; i++) *text++ = separator->elements<uint8_t>()[i];
  }
  encode(groups);
  const uint32_t number = rest == 0 ? 0 : bytes[0] << 16 | (rest == 2 ? bytes[1] << 8 : 0);
  for (int i = 0; i < restCharacters; i++) {
    text[i] = i <= rest ? alphabet.characters[number >> (18 - 6 * i) & 63] : kPadding;
  }
  return answer(static_cast<int32_t>(textLength));
}

// How many bytes the text has, if it is right.
LeafResult measureBase64(Object* decoder, Array* source, int32_t from, int32_t end) {
  int64_t characters = int64_t{end} - from;
  if (!mayStream(source, from, characters) || characters == 1) return kDeclined;
  const uint8_t* text = source->elements<uint8_t>() + from;
  int64_t paddings = 0;
  if (readField(library::Base64Decoder::isMIME, decoder)) {
    if (const void* padding = std::memchr(text, kPadding, characters)) {
      characters = static_cast<const uint8_t*>(padding) - text;
    }
    characters = base64::countCharacters(text, characters, alphabetOf(decoder));
  } else if (characters > 0 && text[characters - 1] == kPadding) {
    paddings = text[characters - 2] == kPadding ? 2 : 1;
  }
  return answer(static_cast<int32_t>((characters + 3) / 4 * 3 - (paddings != 0 ? paddings : -characters & 3)));
}

// Returns the number of bytes.
LeafResult decodeBase64(Object* decoder, Array* source, int32_t from, int32_t end, Array* destination) {
  const Alphabet& alphabet = alphabetOf(decoder);
  const bool skipsOthers = readField(library::Base64Decoder::isMIME, decoder);
  if (!mayStream(source, from, int64_t{end} - from) || destination == nullptr || source == destination) {
    return kDeclined;
  }
  const uint8_t* text = source->elements<uint8_t>();
  uint8_t* bytes = destination->elements<uint8_t>();
  int64_t at = from;
  int64_t written = 0;
  int taken = 4;  // values of the latest group
  while (taken == 4) {
    const int64_t room = std::min((end - at) / 4, (destination->length - written) / 3);
    const int64_t groups = base64::decodeGroups(text + at, room, bytes + written, alphabet);
    at += 4 * groups;
    written += 3 * groups;

    // The next group is the last, or has other characters in it.
    uint32_t number = 0;
    for (taken = 0; taken < 4 && at < end && text[at] != kPadding; at++) {
      const int8_t value = alphabet.values[text[at]];
      if (value == Alphabet::kNone && !skipsOthers) return kDeclined;
      if (value != Alphabet::kNone) number |= value << (18 - 6 * taken++);
    }
    if (taken < 4 && at < end) {  // padding may be left out, but not in part
      if (taken == 0 || at + 4 - taken > end || text[at + 3 - taken] != kPadding) return kDeclined;
      at += 4 - taken;
    }
    if (taken == 1 || written + taken - 1 > destination->length) return kDeclined;
    for (int i = 0; i < taken - 1; i++) bytes[written++] = number >> (16 - 8 * i);
  }
  auto isSkipped = [&](uint8_t character) { return skipsOthers && alphabet.values[character] == Alphabet::kNone; };
  return std::all_of(text + at, text + end, isSkipped) ? answer(static_cast<int32_t>(written)) : kDeclined;
}

}  // namespace tosca::interp::leaves
