// Makes a fork wait while a thread of kcc's may be inside LLVM. That has locks for the whole process, which
// the child would find held for ever, although the program itself may have only one thread.
#pragma once

#include <stdbool.h>

// Entries do not nest.
void fork_gate_enter(void);
void fork_gate_leave(void);

// Whether a fork is waiting, so that those who are inside should not linger.
bool fork_gate_is_closing(void);
