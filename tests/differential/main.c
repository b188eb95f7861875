// The command that writes and replays bundles.
#include "support/file.h"
#include "tests/differential/differential.h"

#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char usage[] =
    "usage: differential [--write COUNT [--seed N] [--sources FOLDER]] [--replay [--jobs N]] BUNDLE\n"
    "  --write    fill the folder BUNDLE with COUNT random programs, ours, and their native output\n"
    "  --sources  where tests/differential is, if not under the current folder\n"
    "  --replay   run the bundle's programs as kernels on $KCC_DEVICE, and compare\n";

char *whole_file(Arena *arena, const char *path) {
    Text text = {.arena = arena};
    text_add(&text, "");
    if (!file_read(AT_FDCWD, path, &text)) err(1, "%s", path);
    return text.data;
}

static bool number_parse(const char *text, unsigned *number) {
    char *end;
    *number = (unsigned)strtoul(text, &end, 10);
    return *text && !*end;
}

static bool options_parse(Options *options, int count, char **arguments) {
    static const struct option known[] = {
        {"write", required_argument, NULL, 'w'},   {"seed", required_argument, NULL, 's'},
        {"sources", required_argument, NULL, 'f'}, {"jobs", required_argument, NULL, 'j'},
        {"replay", no_argument, NULL, 'r'},        {0},
    };
    bool valid = true;
    for (int option; valid && (option = getopt_long(count, arguments, "", known, NULL)) != -1;) {
        switch (option) {
        case 'w': valid = options->write = number_parse(optarg, &options->count); break;
        case 's': valid = number_parse(optarg, &options->seed); break;
        case 'j': valid = number_parse(optarg, &options->jobs) && options->jobs; break;
        case 'f': options->sources = optarg; break;
        case 'r': options->replay = true; break;
        default: valid = false;
        }
    }
    options->bundle = arguments[optind];
    return valid && optind + 1 == count && (options->write || options->replay);
}

int main(int count, char **arguments) {
    Options options = {
        .sources = "tests/differential", .seed = 1, .jobs = (unsigned)sysconf(_SC_NPROCESSORS_ONLN)};
    if (!options_parse(&options, count, arguments)) {
        fputs(usage, stderr);
        return 2;
    }
    setlinebuf(stdout);
    static Arena arena;
    if (options.write) bundle_write(&arena, &options);
    return options.replay && !bundle_replay(&arena, &options);
}
