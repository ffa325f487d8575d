#include "tools/lab/top/view.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace tosca::lab {
namespace {

constexpr size_t kBarColumns = 20;
constexpr size_t kNameColumns = 22;

void readLine(VmSample& sample, std::string_view line) {
  Strings fields = split(line, '\t');
  for (std::string& field : fields) field = printable(field);
  const auto number = [&](size_t index) -> int64_t { return std::stoll(fields.at(index)); };
  const std::string& kind = fields.at(0);
  if (kind == "vm") {
    sample.uptimeNanos = number(1);
    sample.mode = fields.at(2);
    sample.command = fields.at(3);
  } else if (kind == "memory") {
    sample.memory.push_back({fields.at(1), number(2), number(3), number(4)});
  } else if (kind == "gc") {
    sample.collections += fmt::format("{}{} {} in {} ms", sample.collections.empty() ? "" : ", ", number(2),
                                      fields.at(1), number(3) / 1'000'000);
  } else if (kind == "thread") {
    sample.threads.push_back(
        {number(1), number(2), fields.at(3), fields.at(4), number(5), number(6), number(7), fields.at(8)});
  } else if (kind == "waits") {
    VmSample::Thread& thread = sample.threads.at(sample.threads.size() - 1);
    thread.lock = fields.at(1);
    thread.ownerId = number(2);
    thread.owner = fields.at(3);
    thread.isDeadlocked = number(4) != 0;
  } else if (kind == "stack") {
    sample.stack.push_back(fields.at(1));
  }
}

std::string formatSize(int64_t bytes) {
  if (bytes < 0) return "-";
  if (bytes < 1 << 20) return fmt::format("{}K", (bytes + 1023) >> 10);
  const double megabytes = static_cast<double>(bytes) / (1 << 20);
  return megabytes < 1024 ? fmt::format("{:.1f}M", megabytes) : fmt::format("{:.1f}G", megabytes / 1024);
}

// Without its package and module, so that the line number fits on the screen.
std::string shortFrame(const std::string& frame) {
  const size_t open = frame.rfind('(');
  const size_t method = frame.rfind('.', open);
  if (open == std::string::npos || method == std::string::npos || method == 0) return frame;
  const size_t begin = frame.rfind('.', method - 1) + 1;
  const size_t slash = frame.find('/', open);
  return frame.substr(begin, open + 1 - begin) + frame.substr((slash != std::string::npos ? slash : open) + 1);
}

}  // namespace

VmSample VmSample::parse(int process, std::string_view reply, const VmSample& previous) {
  VmSample sample;
  sample.process = process;
  for (const std::string& line : splitLines(reply)) readLine(sample, line);
  std::map<int64_t, int64_t> earlierNanos;
  for (const Thread& thread : previous.threads) earlierNanos[thread.nativeId] = thread.cpuNanos;
  for (Thread& thread : sample.threads) {
    const int64_t spent = std::max<int64_t>(0, thread.cpuNanos - earlierNanos[thread.nativeId]);
    thread.cpuPercent =
        100.0 * static_cast<double>(spent) / static_cast<double>(sample.uptimeNanos - previous.uptimeNanos);
  }
  // Threads that show the same figure stay in the order of their start, so the table does not flicker.
  std::ranges::stable_sort(sample.threads, std::greater(),
                           [](const Thread& thread) { return std::lround(10 * thread.cpuPercent); });
  return sample;
}

const VmSample::Thread* VmSample::findThread(int64_t id) const {
  const auto found = std::ranges::find(threads, id, &Thread::id);
  return found != threads.end() ? &*found : nullptr;
}

ViewLines viewMemory(const VmSample& sample) {
  const int64_t seconds = sample.uptimeNanos / 1'000'000'000;
  ViewLines lines{{fmt::format("Tosca {}, {}, up {}:{:02}:{:02}: {}", sample.process, sample.mode, seconds / 3600,
                               seconds / 60 % 60, seconds % 60, sample.command)},
                  {fmt::format("Threads: {}   Collections: {}", sample.threads.size(), sample.collections)},
                  {fmt::format("{:<16} {:>8} {:>9} {:>8}  {}", "MEMORY", "USED", "COMMITTED", "LIMIT",
                               "USED OF LIMIT OR COMMITTED"),
                   ViewLine::kHeading}};
  for (const VmSample::Memory& memory : sample.memory) {
    const int64_t whole = std::max<int64_t>({1, memory.used, memory.limit > 0 ? memory.limit : memory.committed});
    const int64_t percent = 100 * memory.used / whole;
    lines.push_back({fmt::format("{:<16} {:>8} {:>9} {:>8}  [{:<{}}] {:3}%", memory.name, formatSize(memory.used),
                                 formatSize(memory.committed), formatSize(memory.limit),
                                 std::string(percent * kBarColumns / 100, '#'), kBarColumns, percent),
                     memory.limit > 0 && percent >= 90 ? ViewLine::kAlarm : ViewLine::kPlain});
  }
  return lines;
}

ViewLines viewThreads(const VmSample& sample) {
  constexpr const char* kRow = "{:>4} {:>7} {} {:<13} {:>5} {:>13}  {}";
  ViewLines lines{{fmt::format(kRow, "ID", "NID", fitToColumns("THREAD", kNameColumns), "STATE", "%CPU", "STACK", "AT"),
                   ViewLine::kHeading}};
  for (const VmSample::Thread& thread : sample.threads) {
    const bool isJava = thread.id >= 0;
    lines.push_back({fmt::format(kRow, isJava ? std::to_string(thread.id) : "-", thread.nativeId,
                                 fitToColumns(thread.name, kNameColumns), isJava ? thread.state : "(VM)",
                                 fmt::format("{:.1f}", thread.cpuPercent),
                                 isJava ? formatSize(thread.stackUsed) + '/' + formatSize(thread.stackSize) : "-",
                                 shortFrame(thread.frame)),
                     thread.isDeadlocked ? ViewLine::kAlarm : ViewLine::kPlain});
  }
  return lines;
}

ViewLines viewBlockers(const VmSample& sample) {
  std::map<int64_t, std::vector<const VmSample::Thread*>> waitersByOwner;
  for (const VmSample::Thread& thread : sample.threads) {
    if (!thread.lock.empty()) waitersByOwner[thread.ownerId].push_back(&thread);
  }
  std::vector<std::vector<const VmSample::Thread*>> groups;
  groups.reserve(waitersByOwner.size());
  for (auto& [owner, waiters] : waitersByOwner) groups.push_back(std::move(waiters));
  std::ranges::stable_sort(groups, std::greater(), [](const auto& waiters) { return waiters.size(); });

  ViewLines lines{{"WHO BLOCKS WHOM", ViewLine::kHeading}};
  if (groups.empty()) lines.push_back({"No thread waits for a lock that another holds."});
  for (const auto& waiters : groups) {
    const VmSample::Thread* owner = sample.findThread(waiters[0]->ownerId);
    lines.push_back({fmt::format("\"{}\" #{} blocks {}, {}", waiters[0]->owner, waiters[0]->ownerId, waiters.size(),
                                 owner != nullptr ? "at " + shortFrame(owner->frame) : "and has ended")});
    for (const VmSample::Thread* waiter : waiters) {
      lines.push_back({fmt::format("    \"{}\" #{} waits for a {}{}", waiter->name, waiter->id, waiter->lock,
                                   waiter->isDeadlocked ? "  DEADLOCK" : ""),
                       waiter->isDeadlocked ? ViewLine::kAlarm : ViewLine::kPlain});
    }
  }
  return lines;
}

ViewLines viewStack(const VmSample& sample, int64_t threadId) {
  const VmSample::Thread* thread = sample.findThread(threadId);
  if (thread == nullptr) return {{fmt::format("Thread #{} has ended.", threadId), ViewLine::kHeading}};
  ViewLines lines{{fmt::format("\"{}\" #{} {}, {:.1f}% CPU, stack {} of {}", thread->name, thread->id, thread->state,
                               thread->cpuPercent, formatSize(thread->stackUsed), formatSize(thread->stackSize)),
                   ViewLine::kHeading}};
  for (const std::string& line : sample.stack) lines.push_back({"    " + line});
  return lines;
}

}  // namespace tosca::lab
