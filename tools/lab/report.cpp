#include "tools/lab/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>
#include <utility>

#include "tools/lab/page.h"

namespace tosca::lab {

namespace {

// A name may hold control characters, which a terminal would obey.
std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
  return text;
}

size_t columnsOf(const std::string& text) {
  std::wstring wide(text.size() + 1, 0);
  int columns =
      std::mbstowcs(wide.data(), text.c_str(), text.size()) <= text.size() ? wcswidth(wide.c_str(), wide.size()) : -1;
  return columns < 0 ? text.size() : columns;
}

std::string tableText(const Table& table) {
  std::vector<Row> rows = table.rows;
  rows.insert(rows.begin(), table.heading);
  std::vector<size_t> widths(table.heading.size());
  for (Row& row : rows) {
    for (size_t i = 0; i < row.size(); i++) widths[i] = std::max(widths[i], columnsOf(row[i] = printable(row[i])));
  }
  std::string text;
  for (const Row& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); i++) {
      std::string padding(widths[i] - columnsOf(row[i]), ' ');
      line += "  " + (i < table.textColumns ? row[i] + padding : padding + row[i]);
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string tableHtml(const Table& table) {
  auto rowHtml = [&](const Row& row, const char* tag) {
    std::string html = "<tr>";
    for (size_t i = 0; i < row.size(); i++) {
      html += fmt::format("<{0}{1}>{2}</{0}>", tag, i < table.textColumns ? " class=text" : "", escapeHtml(row[i]));
    }
    return html + "</tr>\n";
  };
  std::string html = "<div class=scrolls><table>\n" + rowHtml(table.heading, "th");
  for (const Row& row : table.rows) html += rowHtml(row, "td");
  return html + "</table></div>\n";
}

std::string barChartHtml(const Chart& chart) {
  constexpr double kWidth = 500;
  constexpr double kRowHeight = 22;
  constexpr double kCharacterWidth = 6.6;
  constexpr size_t kLongestLabel = 30;
  double largest = chart.scale;
  double left = 0;
  double right = 0;
  for (const Bar& bar : chart.bars) {
    largest = std::max({largest, bar.value, bar.high});
    left = std::max(left, kCharacterWidth * std::min(columnsOf(bar.label), kLongestLabel) + 12);
    right = std::max(right, kCharacterWidth * columnsOf(bar.valueText) + 12);
  }
  auto x = [&](double value) { return left + (value > 0 ? (kWidth - left - right) * value / largest : 0); };
  std::string html =
      fmt::format(R"(<figure><figcaption>{0}</figcaption><svg role=img aria-label="{0}" viewBox="0 0 {1} {2}">)",
                  escapeHtml(chart.title), kWidth, kRowHeight * chart.bars.size());
  double y = 0;
  for (const Bar& bar : chart.bars) {
    html += fmt::format(
        R"svg(<g transform="translate(0 {})"><title>{}</title><text x="{:.1f}" y="15" text-anchor="end">{}</text>)svg",
        std::exchange(y, y + kRowHeight), escapeHtml(bar.label), left - 6, escapeHtml(bar.label));
    html += fmt::format(R"(<rect class="c{}" x="{:.1f}" y="3" width="{:.1f}" height="16"/>)", bar.colour, left,
                        x(bar.value) - left);
    if (bar.low != bar.high)
      html += fmt::format(R"(<path d="M{:.1f} 7v8m0-4H{:.1f}m0-4v8"/>)", x(bar.low), x(bar.high));
    html += fmt::format("<text x=\"{:.1f}\" y=\"15\">{}</text></g>\n", x(std::max(bar.value, bar.high)) + 6,
                        escapeHtml(bar.valueText));
  }
  return html + "</svg></figure>\n";
}

double lengthOf(const Chart& strip) {
  double length = 0;
  for (const Bar& part : strip.bars) length += part.value;
  return length;
}

}  // namespace

Report::Report(std::string title)
    : title_(std::move(title)), text_(printable(title_) + "\n"), body_("<h1>" + escapeHtml(title_) + "</h1>\n") {}

void Report::heading(const std::string& text) {
  text_ += "\n" + printable(text) + "\n" + std::string(columnsOf(printable(text)), '-') + "\n";
  body_ += "<h2>" + escapeHtml(text) + "</h2>\n";
}

void Report::paragraph(const std::string& text) {
  constexpr size_t kLineLength = 100;
  if (!text_.ends_with("-\n")) text_ += "\n";
  std::istringstream words(printable(text));
  size_t length = 0;
  for (std::string word; words >> word; length += word.size() + 1) {
    if (length != 0) text_ += length + word.size() > kLineLength ? '\n' : ' ';
    if (text_.back() == '\n') length = 0;
    text_ += word;
  }
  text_ += "\n";
  body_ += "<p>" + escapeHtml(text) + "</p>\n";
}

void Report::table(const Table& table) {
  text_ += (text_.ends_with("--\n") ? "" : "\n") + tableText(table);
  body_ += tableHtml(table);
}

void Report::foldedTable(const std::string& summary, const Table& table) {
  body_ += "<details><summary>" + escapeHtml(summary) + "</summary>\n" + tableHtml(table) + "</details>\n";
}

void Report::barCharts(const std::vector<Chart>& charts) {
  body_ += "<div class=charts>\n";
  for (const Chart& chart : charts) body_ += chart.bars.empty() ? "" : barChartHtml(chart);
  body_ += "</div>\n";
}

void Report::strips(const std::vector<Chart>& charts) {
  double longest = 0;
  for (const Chart& chart : charts) longest = std::max(longest, lengthOf(chart));
  std::map<int, std::string> legend;
  for (const Chart& chart : charts) {
    body_ += "<figure><figcaption>" + escapeHtml(chart.title) + "</figcaption><div class=strip>";
    for (const Bar& part : chart.bars) {
      legend.emplace(part.colour, part.label);
      body_ += fmt::format(R"(<span class="c{0}" style="width:{1:.3f}%" title="{2}: {3}"><b>{3}</b></span>)",
                           part.colour, 100 * part.value / longest, escapeHtml(part.label), escapeHtml(part.valueText));
    }
    body_ += "</div></figure>\n";
  }
  body_ += "<p class=legend>";
  for (const auto& [colour, label] : legend)
    body_ += fmt::format("<span><i class=c{}></i>{}</span>", colour, escapeHtml(label));
  body_ += "</p>\n";
}

std::string Report::html(const std::string& json) const {
  return htmlOf({.title = title_, .styles = {"report.css"}, .body = body_, .json = json});
}

std::string withCommas(double number) {
  std::string digits = std::to_string(std::llround(std::abs(number)));
  for (size_t at = digits.size(); at > 3;) digits.insert(at -= 3, ",");
  return number <= -0.5 ? "-" + digits : digits;
}

std::string sizeText(double bytes) {
  for (auto [unit, name] : {std::pair(1 << 20, " MB"), std::pair(1 << 10, " KB")}) {
    if (bytes >= 100.0 * unit || (bytes >= unit && std::fmod(bytes, unit) == 0)) return withCommas(bytes / unit) + name;
  }
  return withCommas(bytes) + " B";
}

}  // namespace tosca::lab
