// `abs` and `abort` are built in. A kernel has no heap.
#pragma once

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
