// Marks a variable that belongs to the start-up snapshot (runtime/snapshot/). The linker gathers these in one section,
// which is saved and restored with Metaspace. So such a variable may point into Metaspace, and nowhere else.
#pragma once

#define TOSCA_SAVED [[gnu::section("tosca_saved")]] constinit
