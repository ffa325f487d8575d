// What -XX:Explain writes: tables and listings of text, which tosca-lab lays out without knowing what they mean.
// explain.cpp finds the subject and writes the JSON; explain_class, explain_method and explain_code describe it.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "interp/threaded/listing.h"
#include "runtime/objects/method.h"

namespace tosca::explain {

struct Table {
  std::string title;
  std::string note;
  std::vector<std::string> columns;
  std::vector<std::vector<std::string>> rows = {};
};

// One form of a method's code.
struct Column {
  // In place of a bci:
  static constexpr int32_t kEntry = -1;
  static constexpr int32_t kOutOfLine = -2;

  struct Row {
    int32_t bci;
    std::string text;  // a remark starts with ';'
  };

  std::string title;
  std::string note;
  std::vector<Row> rows = {};
};

struct Subject {
  std::string title;
  const Method* method = nullptr;
  std::vector<Column> columns = {};
  std::vector<Table> tables = {};
};

// What a call instruction was last resolved to.
struct Binding {
  const interp::Handler* handler;
  std::string callee;  // empty if a table has to tell
};
using Bindings = std::unordered_map<const interp::Step*, Binding>;

// The class must be linked.
Subject describeClass(Class* type);
// May load classes.
Subject describeMethod(Thread* thread, Method* method, const Bindings& bindings);

// explain_code.cpp: adds the columns, and the table of inlining decisions.
void describeCode(Thread* thread, Method* method, Subject& subject);

// "Shape.area()D"
std::string shortName(const Method* method);

}  // namespace tosca::explain
