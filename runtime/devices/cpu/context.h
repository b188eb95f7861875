// Switching between stacks. A context is a stack pointer, under which the callee-saved registers lie.
#pragma once

// A context that will call `run(argument)` on the stack that ends at `top`, which is aligned to 16. When
// `run` returns, the context that it returns goes on. Since every frame returns, sanitizers need not be told
// of this.
void *context_create(char *top, void *(*run)(void *argument), void *argument);

// Saves the running context in `*from`, and goes on with `to`.
void context_switch(void **from, void *to);
