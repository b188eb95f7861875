// swapcontext makes a system call for the signal mask, and a barrier switches once for each thread of a
// block.
#include "runtime/devices/cpu/context.h"

#include <assert.h>
#include <stdint.h>
#include <string.h>

void context_start(void);

#define FUNCTION(name)                                                                                       \
    ".globl " #name "\n.hidden " #name "\n.type " #name ", %function\n.p2align 4\n" #name ":\n"

enum { FRAME_WORDS = 7, ARGUMENT_WORD = 3, RUN_WORD = 4, START_WORD = 6 }; // r12, rbx and the return address

// clang-format off
__asm__(".pushsection .text\n"
        FUNCTION(context_switch)
        "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "mov %rsp, (%rdi)\n"
        "1: mov %rsi, %rsp\n"
        "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "ret\n"
        FUNCTION(context_start)
        "mov %r12, %rdi; call *%rbx\n"
        "mov %rax, %rsi; jmp 1b\n"
        ".popsection");
// clang-format on

void *context_create(char *top, void *(*run)(void *argument), void *argument) {
    assert((uintptr_t)top % 16 == 0);
    void *frame[FRAME_WORDS] = {
        [RUN_WORD] = (void *)run, [ARGUMENT_WORD] = argument, [START_WORD] = (void *)context_start};
    return memcpy(top - sizeof frame, (const void *)frame, sizeof frame);
}
