// -XX:Explain, for `tosca-lab explain`: at exit, what the VM has made of a class or a method. It needs every tier, so
// it lies above them all.
#pragma once

namespace tosca {

// Does nothing unless the flag is set. Comes before any method runs.
void installExplainer();

}  // namespace tosca
