#include "tools/lab/experiment/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "tools/lab/common/page.h"

namespace tosca::lab {

namespace {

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
    if (bar.low != bar.high) {
      html += fmt::format(R"(<path d="M{:.1f} 7v8m0-4H{:.1f}m0-4v8"/>)", x(bar.low), x(bar.high));
    }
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

void Report::appendBlock(const std::string& lines) {
  if (!std::exchange(followsHeading_, false)) text_ += '\n';
  text_ += lines;
}

void Report::heading(const std::string& text) {
  appendBlock(printable(text) + "\n" + std::string(columnsOf(text), '-') + "\n");
  followsHeading_ = true;
  body_ += "<h2>" + escapeHtml(text) + "</h2>\n";
}

void Report::paragraph(const std::string& text) {
  appendBlock(wrapped(text));
  body_ += "<p>" + escapeHtml(text) + "</p>\n";
}

void Report::table(const Table& table) {
  std::vector<Row> rows = table.rows;
  rows.insert(rows.begin(), table.heading);
  appendBlock(aligned(rows, "  ", table.textColumns));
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
  for (const auto& [colour, label] : legend) {
    body_ += fmt::format("<span><i class=c{}></i>{}</span>", colour, escapeHtml(label));
  }
  body_ += "</p>\n";
}

std::string Report::html(const std::string& json) const {
  return htmlOf({.title = title_, .styles = {"report.css"}, .body = body_, .json = json});
}

std::string sizeText(double bytes) {
  for (auto [unit, name] : {std::pair(1 << 20, " MB"), std::pair(1 << 10, " KB")}) {
    if (bytes >= 100.0 * unit || (bytes >= unit && std::fmod(bytes, unit) == 0)) return withCommas(bytes / unit) + name;
  }
  return withCommas(bytes) + " B";
}

}  // namespace tosca::lab
