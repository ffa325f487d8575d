// Asking a running VM for its dashboard, through the socket that jcmd uses.
#pragma once

#include <string>

namespace tosca::lab {

class VmConnection {
 public:
  // Both throw a Failure. A process gets SIGQUIT, which would end most, only if
  // it is a Tosca VM that handles the signal and does not listen yet.
  explicit VmConnection(int process);
  std::string request(const std::string& operation, const std::string& argument) const;

 private:
  void askToListen(const std::string& triggerPath) const;

  int process_;
  std::string socketPath_;
};

}  // namespace tosca::lab
