// One HTML file that opens offline, and in which the user's text stays text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tosca::lab {

struct Page {
  std::string title;                   // text
  std::vector<std::string> styles;     // names of assets
  std::vector<std::string> scripts{};  // names of assets; they run after the body and the data are there
  std::string body{};                  // HTML
  std::string json{};                  // for JSON.parse(document.getElementById('data').textContent)
};

std::string htmlOf(const Page& page);

// For an element's content or a quoted attribute.
std::string escapeHtml(std::string_view text);

}  // namespace tosca::lab
