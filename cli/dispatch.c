// A word such as `devices` picks a subcommand, and anything else compiles.
#include "cli/run/run.h"
#include "cli/subcommands.h"
#include "cli/tune/tune.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "usage: kcc SOURCE [-o OUTPUT] [options]   compile a .kc or .cu file\n"
    "       kcc run SOURCE [KERNEL] ...        run a kernel; see 'kcc run --help'\n"
    "       kcc tune [-o FILE] -- PROGRAM ...  tune a program's launches in one run\n"
    "       kcc devices                        list the devices\n"
    "       kcc cache info|clear               show or empty the disk cache\n"
    "\n"
    "  -o OUTPUT            a .ptx, .cubin or .c file (which gets a .h), or - for stdout\n"
    "  --emit FORM          ast, ir, llvm, nvvm, ptx, cubin or c, whatever OUTPUT ends in\n"
    "  --arch ARCH          sm_50 to sm_121, native or cpu; C output takes several\n"
    "  --instance K=TYPES   build these instances of the generic kernel K\n"
    "  --kernel NAME        build only the kernels so named\n"
    "  --tuned FILE         embed the variants that 'kcc tune -o FILE' chose\n"
    "  -I FOLDER            look for included files there\n"
    "  -D NAME[=VALUE]      define a macro\n"
    "  -O0                  do not optimize\n"
    "  -O1                  optimize, but embed no candidates for the tuner in C output\n"
    "  -g                   add line tables for profilers\n"
    "  --fast-math          approximate division, roots and math functions\n"
    "  -fsyntax-only        only report errors and warnings\n"
    "  -Wall, -Werror, -WNAME, -Wno-NAME, -w   choose the warnings\n"
    "  -MD, -MF FILE, -MT TARGET, -MP          write dependencies for Make and Ninja\n"
    "  --verify             check kcc's own IR after every pass\n"
    "  --help, --version\n";

static int command_translate(Arena *arena, int count, char **arguments) {
    for (int i = 1; i < count && strcmp(arguments[i], "--") != 0; i++) {
        bool helps = strcmp(arguments[i], "--help") == 0 || strcmp(arguments[i], "-h") == 0;
        if (helps || strcmp(arguments[i], "--version") == 0)
            return fputs(helps ? help : "kcc " KCC_VERSION_TEXT "\n", stdout) == EOF;
    }
    // The compiler's thread would otherwise grow its heap a page at a time, by hundreds of system calls.
    // And each of NVIDIA's jobs would map some 8 MB anew, and fault it in.
    enum { HEAP_STEP = 8 << 20, KEPT = 32 << 20 };
    mallopt(M_TOP_PAD, HEAP_STEP);
    mallopt(M_MMAP_THRESHOLD, KEPT);
    mallopt(M_TRIM_THRESHOLD, 2 * KEPT);
    Command command = {.arena = arena};
    int status = command_parse(&command, count, arguments);
    return status ? status : command_build(&command);
}

int command_dispatch(Arena *arena, int count, char **arguments) {
    const char *word = count > 1 ? arguments[1] : "";
    if (strcmp(word, "run") == 0) return command_run(arena, count - 1, arguments + 1);
    if (strcmp(word, "tune") == 0) return command_tune(arena, count - 1, arguments + 1);
    if (strcmp(word, "devices") == 0) return command_devices(count - 1, arguments + 1);
    if (strcmp(word, "cache") == 0) return command_cache(count - 1, arguments + 1);
    return command_translate(arena, count, arguments);
}
