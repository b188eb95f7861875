// `printf`, `puts` and `putchar` are built in. A kernel has no files.
#pragma once

#define EOF (-1)
