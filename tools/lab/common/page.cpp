#include "tools/lab/common/page.h"

#include <fmt/core.h>

#include "tools/lab/common/files.h"

namespace tosca::lab {

std::string escapeHtml(std::string_view text) {
  std::string html;
  for (char byte : text) {
    bool isSpecial = std::string_view("<>&\"'").find(byte) != std::string_view::npos;
    html += isSpecial ? fmt::format("&#{};", static_cast<int>(byte)) : std::string(1, byte);
  }
  return html;
}

std::string htmlOf(const Page& page) {
  std::string html = fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{}</title>
)",
                                 escapeHtml(page.title));
  for (const std::string& style : page.styles) html += fmt::format("<style>\n{}</style>\n", labAsset(style));
  html += "</head>\n<body>\n" + page.body + R"(<script type="application/json" id="data">)";
  // In JSON, a < can only be inside a string. Without it, nothing can end the element or open a comment.
  for (const char& byte : page.json) html += byte == '<' ? "\\u003c" : std::string_view(&byte, 1);
  html += "</script>\n";
  for (const std::string& script : page.scripts) html += fmt::format("<script>\n{}</script>\n", labAsset(script));
  return html + "</body>\n</html>\n";
}

}  // namespace tosca::lab
