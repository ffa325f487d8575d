// Finding the JDK whose class library the VM runs. No option or variable says where it is.
#pragma once

#include <string>

namespace tosca {

// The image that libjvm.so lies in, or else the JDK of the launcher that loaded it with -XXaltjvm. Ends the process
// with advice if there is neither, or if that JDK is not 17.
std::string findJavaHome();

}  // namespace tosca
