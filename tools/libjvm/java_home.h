// Finding the JDK whose class library the VM runs.
#pragma once

#include <string>

namespace tosca {

// -Djava.home, or the image that libjvm.so lies in, or else the JDK of the launcher that loaded it with -XXaltjvm. Ends
// the process with advice if there is none, or if that JDK is not 17.
std::string findJavaHome();

}  // namespace tosca
