// swapcontext makes a system call for the signal mask, and a barrier switches once for each thread of a
// block.
#include "runtime/cpu/context.h"

#include <string.h>

void context_start(void);

#define FUNCTION(name)                                                                                       \
    ".globl " #name "\n.hidden " #name "\n.type " #name ", %function\n.p2align 4\n" #name ":\n"

#if defined(__x86_64__)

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

#elif defined(__aarch64__)

enum { FRAME_WORDS = 20, RUN_WORD = 0, ARGUMENT_WORD = 1, START_WORD = 11 }; // x19, x20 and x30

// clang-format off
#define EACH_PAIR(op) \
    op " x19, x20, [sp]\n" op " x21, x22, [sp, 16]\n" op " x23, x24, [sp, 32]\n" op " x25, x26, [sp, 48]\n" \
    op " x27, x28, [sp, 64]\n" op " x29, x30, [sp, 80]\n" op " d8, d9, [sp, 96]\n" \
    op " d10, d11, [sp, 112]\n" op " d12, d13, [sp, 128]\n" op " d14, d15, [sp, 144]\n"

__asm__(".pushsection .text\n"
        FUNCTION(context_switch)
        "sub sp, sp, 160\n" EACH_PAIR("stp")
        "mov x2, sp\n str x2, [x0]\n"
        "1: mov sp, x1\n" EACH_PAIR("ldp")
        "add sp, sp, 160\n ret\n"
        FUNCTION(context_start)
        "mov x0, x20\n blr x19\n"
        "mov x1, x0\n b 1b\n"
        ".popsection");
// clang-format on

#else
#error "the cpu device needs a context switch for this processor"
#endif

void *context_create(char *top, void *(*run)(void *argument), void *argument) {
    void *frame[FRAME_WORDS] = {
        [RUN_WORD] = (void *)run, [ARGUMENT_WORD] = argument, [START_WORD] = (void *)context_start};
    return memcpy(top - sizeof frame, (const void *)frame, sizeof frame);
}
