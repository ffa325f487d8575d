#include "tools/lab/common/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cwchar>
#include <ranges>
#include <sstream>

namespace tosca::lab {

namespace {

constexpr size_t kLineColumns = 100;

// Shows `action` each character as printable() has it, and its width. main() has chosen a UTF-8 locale.
template <typename Action>
void forEachCharacter(std::string_view text, Action action) {
  while (!text.empty()) {
    std::mbstate_t state{};
    wchar_t character = 0;
    const size_t bytes = std::mbrtowc(&character, text.data(), text.size(), &state);
    const bool isWhole = bytes != 0 && bytes <= text.size();
    if (const int width = isWhole ? wcwidth(character) : -1; width >= 0) {
      action(text.substr(0, bytes), width);
    } else {
      action(character == '\t' ? " " : "?", 1);
    }
    text.remove_prefix(isWhole ? bytes : 1);
  }
}

}  // namespace

std::string joined(const Strings& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

Strings split(std::string_view text, char separator) {
  Strings parts;
  for (auto part : std::views::split(text, separator)) parts.emplace_back(part.begin(), part.end());
  return parts;
}

Strings splitLines(std::string_view text) {
  Strings lines;
  while (!text.empty()) {
    size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.emplace_back(text.substr(0, end));
    text.remove_prefix(end);
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(1, text.size()));
  }
  return lines;
}

std::string withoutTrailingSpaces(std::string_view text) {
  return std::string(text.substr(0, text.find_last_not_of(' ') + 1));
}

// fmt 9 groups the digits of a negative number as if it were unsigned.
std::string withCommas(double number) {
  return fmt::format("{}{}", number <= -0.5 ? "-" : "", fmt::group_digits(std::llround(std::abs(number))));
}

std::string printable(std::string_view text) {
  std::string shown;
  forEachCharacter(text, [&](std::string_view character, size_t) { shown += character; });
  return shown;
}

size_t columnsOf(std::string_view text) {
  size_t columns = 0;
  forEachCharacter(text, [&](std::string_view, size_t width) { columns += width; });
  return columns;
}

std::string fitToColumns(std::string_view text, size_t columns) {
  std::string fitted;
  size_t used = 0;
  bool isFull = false;
  forEachCharacter(text, [&](std::string_view character, size_t width) {
    isFull = isFull || used + width > columns;
    if (isFull) return;
    fitted += character;
    used += width;
  });
  return fitted.append(columns - used, ' ');
}

std::string wrapped(std::string_view paragraph) {
  Strings lines;
  std::istringstream words(printable(paragraph));
  for (std::string word; words >> word;) {
    if (!lines.empty() && columnsOf(lines.back()) + 1 + columnsOf(word) <= kLineColumns) {
      lines.back() += ' ' + word;
    } else {
      lines.push_back(word);
    }
  }
  return joined(lines, "\n") + '\n';
}

std::string aligned(const std::vector<Strings>& rows, std::string_view separator, size_t leftColumns) {
  std::vector<size_t> widths;
  for (const Strings& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    if (row.size() == 1) continue;
    for (size_t i = 0; i < row.size(); i++) {
      if (size_t width = columnsOf(row[i]); width <= kLineColumns) widths[i] = std::max(widths[i], width);
    }
  }
  std::string text;
  for (const Strings& row : rows) {
    Strings cells;
    for (size_t i = 0; i < row.size(); i++) {
      std::string padding(widths[i] - std::min(widths[i], columnsOf(row[i])), ' ');
      cells.push_back(i < leftColumns ? printable(row[i]) + padding : padding + printable(row[i]));
    }
    text += withoutTrailingSpaces("  " + joined(cells, separator)) + '\n';
  }
  return text;
}

}  // namespace tosca::lab
