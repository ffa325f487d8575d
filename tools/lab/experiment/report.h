// A report, written once and shown twice: as text for the terminal, and as HTML with charts and the longer tables.
#pragma once

#include <string>
#include <vector>

#include "tools/lab/common/text.h"

namespace tosca::lab {

using Row = Strings;

struct Table {
  Row heading;
  size_t textColumns = 1;  // the others are aligned right
  std::vector<Row> rows{};
};

struct Bar {
  std::string label;
  double value;
  std::string valueText;
  int colour = 0;  // a class in report.css
  double low = 0;  // the ends of a whisker, unless they are equal
  double high = 0;
};

struct Chart {
  std::string title;
  std::vector<Bar> bars{};
  double scale = 0;  // the axis reaches at least this far, so that charts can share it
};

// Everything that it is given is text, never markup.
class Report {
 public:
  explicit Report(std::string title);

  void heading(const std::string& text);
  void paragraph(const std::string& text);
  void table(const Table& table);

  // Only in the HTML:
  void foldedTable(const std::string& summary, const Table& table);
  void barCharts(const std::vector<Chart>& charts);
  // Each chart's bars end to end, all on one scale.
  void strips(const std::vector<Chart>& charts);

  const std::string& text() const { return text_; }
  std::string html(const std::string& json) const;

 private:
  void appendBlock(const std::string& lines);

  std::string title_;
  std::string text_;
  std::string body_;
  bool followsHeading_ = false;
};

std::string sizeText(double bytes);  // "256 KB", or "1,024 B" where that is not exact enough

}  // namespace tosca::lab
