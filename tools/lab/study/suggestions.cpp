#include "tools/lab/study/suggestions.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace tosca::lab {

namespace {

// Levenshtein's, ignoring case.
size_t editDistance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (unsigned char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); i++) {
      size_t replaced =
          diagonal + (std::tolower(letter) == std::tolower(static_cast<unsigned char>(to[i - 1])) ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

// A name may have been given without its package, or without its outer class.
size_t distanceToName(std::string_view wanted, std::string_view name) {
  size_t best = 2 * editDistance(wanted, name);
  for (size_t at = name.find_first_of(".$"); at != std::string_view::npos; at = name.find_first_of(".$", at + 1)) {
    best = std::min(best, 2 * editDistance(wanted, name.substr(at + 1)) + 1);
  }
  return best;
}

}  // namespace

std::string suggest(const std::string& wanted, const Strings& names) {
  constexpr size_t kMostOffered = 3;
  std::vector<std::pair<size_t, std::string>> ranked;
  for (const std::string& name : names) ranked.emplace_back(distanceToName(wanted, name), name);
  std::ranges::sort(ranked);
  Strings nearest;
  for (const auto& [distance, name] : ranked) {
    if (nearest.size() < kMostOffered && distance <= 2 * ranked[0].first + 2) nearest.push_back(name);
  }
  return nearest.empty() ? "" : " The nearest: " + joined(nearest, ", ");
}

}  // namespace tosca::lab
