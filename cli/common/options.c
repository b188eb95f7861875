// Reads the compiler's flags. They follow cc's where it has the same thing.
#include "cli/common/command.h"
#include "cli/common/output.h"
#include "image/names.h"
#include "support/file.h"

#include <ctype.h>
#include <getopt.h>
#include <kcc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *name, *ending;
} forms[FORM_COUNT] = {
    [FORM_AST] = {"ast", ".ast"},    [FORM_IR] = {"ir", ".kir"},   [FORM_LLVM] = {"llvm", ".ll"},
    [FORM_NVVM] = {"nvvm", ".nvvm"}, [FORM_PTX] = {"ptx", ".ptx"}, [FORM_CUBIN] = {"cubin", ".cubin"},
    [FORM_C] = {"c", ".c"}};

enum {
    OPTION_ARCH = 256,
    OPTION_EMIT,
    OPTION_INSTANCE,
    OPTION_KERNEL,
    OPTION_TUNED,
    OPTION_FAST_MATH,
    OPTION_VERIFY
};

static const struct option long_options[] = {{"arch", required_argument, NULL, OPTION_ARCH},
                                             {"emit", required_argument, NULL, OPTION_EMIT},
                                             {"instance", required_argument, NULL, OPTION_INSTANCE},
                                             {"kernel", required_argument, NULL, OPTION_KERNEL},
                                             {"tuned", required_argument, NULL, OPTION_TUNED},
                                             {"fast-math", no_argument, NULL, OPTION_FAST_MATH},
                                             {"verify", no_argument, NULL, OPTION_VERIFY},
                                             {0}};

typedef struct Parser {
    Command *command;
    int count;
    char **arguments;
    bool syntax_only;
    Vec(CompilerInstance) instances;
} Parser;

// No list is longer than the command line.
static void strings_add(Parser *parser, CompilerStrings *strings, const char *item) {
    if (!strings->items)
        strings->items = arena_array(parser->command->arena, const char *, (size_t)parser->count);
    ((const char **)strings->items)[strings->count++] = item;
}

uint32_t devices_first_arch(void) {
    kcc_device_info first = {0};
    size_t count;
    return kcc_device_list(&first, 1, &count) == KCC_OK ? (uint32_t)first.arch : 0;
}

static bool arch_parse(const char *text, Arch *arch) {
    enum { FIRST_ARCH = 50, LAST_ARCH = 999 };
    if (strcmp(text, "cpu") == 0) return true;
    const char *digits = text + (strncmp(text, "sm_", 3) == 0        ? 3
                                 : strncmp(text, "compute_", 8) == 0 ? 8
                                                                     : 0);
    if (!isdigit((unsigned char)*digits)) return false;
    char *end;
    unsigned long number = strtoul(digits, &end, 10);
    if (*end == 'a' || *end == 'f') arch->suffix = *end++;
    arch->number = (uint32_t)number;
    return !*end && number >= FIRST_ARCH && number <= LAST_ARCH;
}

static int archs_add(Command *command, char *list) {
    for (const char *text; (text = strsep(&list, ","));) {
        Arch arch = {0};
        if (strcmp(text, "native") == 0) {
            arch.number = devices_first_arch();
            if (!arch.number)
                return command_fail("--arch native needs a GPU, and this machine has none that works");
        } else if (!arch_parse(text, &arch)) {
            return command_misuse("unknown architecture '%s'; write one as sm_90, native or cpu", text);
        }
        vec_push(command->arena, &command->archs, arch);
    }
    return 0;
}

static int form_set(Command *command, const char *name) {
    for (Form form = FORM_AST; form < FORM_COUNT; form++)
        if (strcmp(name, forms[form].name) == 0) {
            command->form = form;
            return 0;
        }
    return command_misuse("--emit takes ast, ir, llvm, nvvm, ptx, cubin or c, not '%s'", name);
}

static int instance_add(Parser *parser, char *text) {
    const char *arguments = kernel_name_arguments(parser->command->arena, text);
    if (!arguments)
        return command_misuse("--instance takes KERNEL=TYPES, as in matmul=float, not '%s'", text);
    text[kernel_name_length(text)] = 0;
    vec_push(parser->command->arena, &parser->instances, (CompilerInstance){text, arguments});
    return 0;
}

// -MD, -MMD, -MP, -MF FILE and -MT TARGET.
static int dependency_option(Parser *parser, const char *flag) {
    Command *command = parser->command;
    if (strcmp(flag, "D") == 0 || strcmp(flag, "MD") == 0) {
        command->writes_dependencies = true;
    } else if (strcmp(flag, "P") == 0) {
        command->phony_dependencies = true;
    } else if (flag[0] == 'F' || flag[0] == 'T') {
        if (!flag[1] && optind == parser->count) return command_misuse("-M%s needs a value", flag);
        command->writes_dependencies = true;
        *(flag[0] == 'F' ? &command->dependency_file : &command->dependency_target) =
            flag[1] ? flag + 1 : parser->arguments[optind++];
    } else {
        return command_misuse("unknown option '-M%s'", flag);
    }
    return 0;
}

static int feature_option(Parser *parser, const char *flag) {
    bool *color = &parser->command->request.options.color;
    if (strcmp(flag, "syntax-only") == 0)
        parser->syntax_only = true;
    else if (strcmp(flag, "diagnostics-color") == 0 || strcmp(flag, "diagnostics-color=always") == 0)
        *color = true;
    else if (strcmp(flag, "diagnostics-color=never") == 0)
        *color = false;
    else
        return command_misuse("unknown option '-f%s'", flag);
    return 0;
}

int command_level(const char *level, bool *no_optimize) {
    if (level && (level[0] < '0' || level[0] > '3' || level[1]))
        return command_misuse("unknown option '-O%s'", level);
    *no_optimize = level && level[0] == '0';
    return 0;
}

static int input_set(CompilerRequest *request, const char *path) {
    if (request->path) return command_misuse("one source at a time: got '%s' and '%s'", request->path, path);
    if (path_ends_with(path, ".ptx") || path_ends_with(path, ".cubin"))
        return command_misuse("'%s' is already compiled; give its source, or launch it with 'kcc run'", path);
    request->path = path;
    return 0;
}

static int option_apply(Parser *parser, int option) {
    Command *command = parser->command;
    CompilerOptions *options = &command->request.options;
    switch (option) {
    case 1: return input_set(&command->request, optarg);
    case 'o': command->output = optarg; return 0;
    case 'I': strings_add(parser, &options->include_folders, optarg); return 0;
    case 'D': strings_add(parser, &options->defines, optarg); return 0;
    case 'W': strings_add(parser, &options->warnings, optarg); return 0;
    case 'w': options->no_warnings = true; return 0;
    case 'g': options->line_tables = true; return 0;
    case 'O':
        command->omits_candidates = optarg && optarg[0] < '2';
        return command_level(optarg, &options->no_optimize);
    case 'M': return dependency_option(parser, optarg);
    case 'f': return feature_option(parser, optarg);
    case OPTION_ARCH: return archs_add(command, optarg);
    case OPTION_EMIT: return form_set(command, optarg);
    case OPTION_INSTANCE: return instance_add(parser, optarg);
    case OPTION_KERNEL: strings_add(parser, &command->request.kernels, optarg); return 0;
    case OPTION_TUNED: command->tuned = optarg; return 0;
    case OPTION_FAST_MATH: options->fast_math = true; return 0;
    case OPTION_VERIFY: options->verify = true; return 0;
    case ':': return command_misuse("%s needs a value", parser->arguments[optind - 1]);
    default:
        if (optopt > 0 && optopt < OPTION_ARCH) return command_misuse("unknown option '-%c'", optopt);
        return command_misuse("unknown option '%s'", parser->arguments[optind - 1]);
    }
}

// Without -o, text that --emit asks for is printed, and anything else is named after the source.
static int output_choose(Command *command) {
    if (!command->output) {
        bool prints = command->form && command->form <= FORM_PTX;
        if (!command->form) command->form = FORM_PTX;
        command->output = prints ? "-"
                                 : path_with_ending(command->arena, basename(command->request.path),
                                                    forms[command->form].ending);
    }
    bool is_stream = strcmp(command->output, "-") == 0 ||
                     (!*path_ending(command->output) && path_is_stream(command->output));
    if (!command->form && is_stream) command->form = FORM_PTX;
    for (Form form = FORM_AST; form < FORM_COUNT && !command->form; form++)
        if (strcmp(path_ending(command->output), forms[form].ending) == 0) command->form = form;
    if (!command->form)
        return command_misuse(
            "cannot tell what to write to '%s': end it in .ptx, .cubin or .c, or use --emit",
            command->output);
    if (command->form == FORM_C && is_stream)
        return command_misuse("C output is two files, so -o must name the .c file");
    return 0;
}

static int archs_check(const Command *command) {
    if (command->archs.count > 1 && command->form != FORM_C && command->form != FORM_NONE)
        return command_misuse("only C output holds several architectures");
    if (command->tuned && command->form != FORM_C && command->form != FORM_NONE)
        return command_misuse("only C output holds the variants of --tuned");
    vec_each (arch, &command->archs) {
        if (arch->number == COMPILER_CPU && command->form >= FORM_NVVM && command->form <= FORM_CUBIN)
            return command_misuse("--arch cpu has no %s; it goes with --emit ir, llvm or c",
                                  forms[command->form].name);
    }
    return 0;
}

int command_parse(Command *command, int count, char **arguments) {
    Parser parser = {.command = command, .count = count, .arguments = arguments};
    const char *terminal = getenv("TERM"), *no_color = getenv("NO_COLOR");
    command->request.options.color =
        isatty(STDERR_FILENO) && !(no_color && *no_color) && !(terminal && strcmp(terminal, "dumb") == 0);
    int status = 0;
    for (int option; !status && (option = getopt_long(count, arguments, "-:o:I:D:W:wgO::M:f:", long_options,
                                                      NULL)) != -1;)
        status = option_apply(&parser, option);
    while (!status && optind < count) status = input_set(&command->request, arguments[optind++]);
    if (status) return status;
    if (!command->request.path) return command_misuse("no source file was given");
    command->request.instances = parser.instances.items;
    command->request.instance_count = parser.instances.count;
    if (parser.syntax_only)
        command->form = FORM_NONE;
    else
        status = output_choose(command);
    return status ? status : archs_check(command);
}
