#include "tools/lab/common/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstring>

#include "runtime/jdk/file_descriptor.h"
#include "tools/lab/common/failure.h"

namespace tosca::lab {

namespace {

struct Pipe {
  Pipe() {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) failTo("make", "a pipe");
    reader = FileDescriptor(ends[0]);
    writer = FileDescriptor(ends[1]);
    fcntl(reader.get(), F_SETFL, O_NONBLOCK);
  }

  // Takes one pipeful at most, so that a child that never stops writing cannot hold off its timeout.
  size_t readInto(std::string& text) const {
    char buffer[1 << 16];
    size_t count = std::max<ssize_t>(0, read(reader.get(), buffer, sizeof buffer));
    text.append(buffer, std::min(count, Outcome::kMostKeptBytes - text.size()));
    return count;
  }

  FileDescriptor reader;
  FileDescriptor writer;
};

// While it lives, the child's end, Ctrl-C and a closed terminal can be waited for like input.
struct Signals {
  Signals() {
    sigset_t wanted;
    sigemptyset(&wanted);
    for (int signal : {SIGINT, SIGTERM, SIGHUP}) {
      // A blocked signal arrives even if it is ignored, as nohup has it.
      struct sigaction action{};
      sigaction(signal, nullptr, &action);
      if (action.sa_handler != SIG_IGN) sigaddset(&wanted, signal);
    }
    sigaddset(&wanted, SIGCHLD);
    sigprocmask(SIG_BLOCK, &wanted, &before);
    descriptor = FileDescriptor(signalfd(-1, &wanted, SFD_CLOEXEC | SFD_NONBLOCK));
  }
  ~Signals() { sigprocmask(SIG_SETMASK, &before, nullptr); }

  bool isInterrupted() const {
    signalfd_siginfo arrived{};
    return read(descriptor.get(), &arrived, sizeof arrived) > 0 && arrived.ssi_signo != SIGCHLD;
  }

  sigset_t before{};
  FileDescriptor descriptor;
};

// Returns only if it fails.
void becomeChild(const Command& command) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  rlimit limit{command.addressSpaceBytes, command.addressSpaceBytes};
  if (command.addressSpaceBytes != 0 && setrlimit(RLIMIT_AS, &limit) != 0) return;
  if (!command.folder.empty() && chdir(command.folder.c_str()) != 0) return;
  for (const std::string& variable : command.environment) putenv(const_cast<char*>(variable.c_str()));
  std::vector<char*> words(command.arguments.size() + 1);
  std::ranges::transform(command.arguments, words.begin(), [](auto& word) { return const_cast<char*>(word.c_str()); });
  execvp(words[0], words.data());
}

}  // namespace

std::string Outcome::explanation() const {
  std::string text = fmt::format("exited with status {}", status);
  if (signal != 0) text = fmt::format("was killed by signal {} ({})", signal, strsignal(signal));
  if (timedOut) text = fmt::format("timed out: it had not ended after {:.1f} s (see --timeout)", seconds);
  constexpr size_t kMostShown = 1500;
  std::string said = (errors.empty() ? output : errors).substr(0, kMostShown + 1);
  if (said.size() > kMostShown) said += " ...";
  said.erase(said.find_last_not_of('\n') + 1);
  return said.empty() ? text : text + ":\n" + said;
}

void Outcome::require(const std::string& subject) const {
  if (!succeeded()) fail("{} {}{}", subject, timedOut ? "" : "failed: it ", explanation());
}

Outcome run(const Command& command) {
  FileDescriptor input(open(command.input.c_str(), O_RDONLY | O_CLOEXEC));
  if (!input.isOpen()) failTo("read", command.input);
  Pipe output;
  Pipe errors;
  Pipe startFailure;
  Signals signals;
  auto start = std::chrono::steady_clock::now();
  auto elapsed = [&] { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(); };
  pid_t child = fork();
  if (child < 0) failTo("start", "a process");
  if (child == 0) {
    if (!command.sharesStreams) {
      setpgid(0, 0);  // so that what it starts can be ended with it
      dup2(input.get(), STDIN_FILENO);
      dup2(output.writer.get(), STDOUT_FILENO);
      dup2(errors.writer.get(), STDERR_FILENO);
    }
    becomeChild(command);
    dprintf(startFailure.writer.get(), "%s", std::strerror(errno));
    _exit(127);
  }
  if (!command.sharesStreams) setpgid(child, child);

  Outcome outcome;
  bool isInterrupted = false;
  // The child is reaped only after the rest of its group is killed, so that its number cannot be another's by then.
  for (siginfo_t ended{}; ended.si_pid == 0 && !outcome.timedOut && !isInterrupted;) {
    pollfd sources[] = {
        {output.reader.get(), POLLIN, 0}, {errors.reader.get(), POLLIN, 0}, {signals.descriptor.get(), POLLIN, 0}};
    poll(sources, std::size(sources),
         static_cast<int>(1000 * std::clamp(command.timeoutSeconds - elapsed(), 0.001, 60.0)));
    outcome.outputBytes += output.readInto(outcome.output);
    errors.readInto(outcome.errors);
    isInterrupted = signals.isInterrupted();
    waitid(P_PID, child, &ended, WEXITED | WNOHANG | WNOWAIT);
    outcome.seconds = elapsed();
    outcome.timedOut = ended.si_pid == 0 && outcome.seconds >= command.timeoutSeconds;
  }
  kill(command.sharesStreams ? child : -child, SIGKILL);
  int status = 0;
  waitpid(child, &status, 0);
  if (isInterrupted) fail("interrupted");
  while (size_t count = output.readInto(outcome.output)) outcome.outputBytes += count;
  while (errors.readInto(outcome.errors) != 0) continue;
  if (std::string reason; startFailure.readInto(reason) != 0) {
    fail("cannot run {}: {}", command.arguments[0], reason);
  }
  outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
  outcome.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  return outcome;
}

}  // namespace tosca::lab
