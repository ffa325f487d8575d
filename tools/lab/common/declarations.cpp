#include "tools/lab/common/declarations.h"

#include <algorithm>
#include <cctype>

namespace tosca::lab {

namespace {

// Takes the next word or punctuation mark off the front. Comments and literals are blanks.
std::string_view takeToken(std::string_view& rest) {
  auto isWordPart = [](unsigned char byte) {
    return std::isalnum(byte) != 0 || byte == '_' || byte == '$' || byte == '.' || byte >= 0x80;
  };
  constexpr std::string_view kBrackets[][2] = {
      {"//", "\n"}, {"/*", "*/"}, {R"(""")", R"(""")"}, {"\"", "\""}, {"'", "'"}};
  for (const auto& [opening, closing] : kBrackets) {
    if (!rest.starts_with(opening)) continue;
    size_t at = opening.size();
    while (at < rest.size() && !rest.substr(at).starts_with(closing)) {
      bool isEscape = rest[at] == '\\' && opening == closing;  // only literals have them
      at += isEscape ? 2 : 1;
    }
    rest.remove_prefix(std::min(rest.size(), at + closing.size()));
    return " ";
  }
  std::string_view token =
      rest.substr(0, std::max<size_t>(1, std::ranges::find_if_not(rest, isWordPart) - rest.begin()));
  rest.remove_prefix(token.size());
  return token;
}

}  // namespace

Declarations findDeclarations(std::string_view text) {
  std::string lines(text);
  std::ranges::replace(lines, '\r', '\n');  // either ends a comment
  std::string_view source = lines;
  Declarations found;
  std::string_view previous;
  bool isPublic = false;
  for (int depth = 0; !source.empty();) {
    std::string_view token = takeToken(source);
    if (token == "{" || token == "(") depth++;
    if (token == "}" || token == ")") depth--;
    if (depth != 0 || std::isspace(static_cast<unsigned char>(token[0])) != 0) continue;
    if (previous == "package") found.package = token;
    if (previous == "class" || previous == "interface" || previous == "enum" || previous == "record") {
      if (found.firstClass.empty()) found.firstClass = token;
      if (isPublic) found.publicClass = token;
      isPublic = false;
    }
    isPublic |= token == "public";
    previous = token;
  }
  return found;
}

}  // namespace tosca::lab
