// Compiles the source once, and writes what was asked for.
#include "cli/common/output.h"
#include "cli/launchers/launchers.h"
#include "cli/subcommands.h"

static Arch arch_choose(const Command *command) {
    if (command->archs.count) return command->archs.items[0];
    uint32_t native = command->form == FORM_CUBIN ? devices_first_arch() : 0;
    return (Arch){.number = native ? native : DEFAULT_ARCH};
}

int command_build(Command *command) {
    static const CompilerEmit emits[] = {
        [FORM_NONE] = COMPILER_EMIT_NOTHING, [FORM_AST] = COMPILER_EMIT_AST,   [FORM_IR] = COMPILER_EMIT_IR,
        [FORM_LLVM] = COMPILER_EMIT_LLVM,    [FORM_NVVM] = COMPILER_EMIT_NVVM, [FORM_PTX] = COMPILER_EMIT_PTX,
        [FORM_CUBIN] = COMPILER_EMIT_BINARY};
    if (command->form == FORM_C) return launchers_build(command);
    CompilerRequest request = command_request(command, arch_choose(command), emits[command->form]);
    request.for_any_host = true;
    CompilerResult result;
    int status = command_compile(command, &request, &result);
    Outputs outputs = {0};
    if (!status && command->form)
        status = output_add(command, &outputs, command->output, (Bytes){result.output, result.output_size});
    if (!status) status = outputs_write(command, &outputs);
    arena_free(&result.arena);
    return status;
}
