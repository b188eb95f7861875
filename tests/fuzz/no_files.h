// Keeps fuzzed #includes off the disk. The library kcc_fuzz_no_files has the linker send the program's calls
// of stat and open here.
#pragma once

#include <stdbool.h>

// While they are hidden, no path exists.
void files_hide(bool hidden);
