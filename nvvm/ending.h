// NVIDIA's libraries destroy their static objects at exit, and then crash whoever is inside them or enters.
// So the exit first waits for those who are inside, and later ones are turned away.
#pragma once

#include <stdbool.h>

// Exit handlers run in reverse, so this comes before the destructors of all that exists by now.
void ending_watch(void);

// Returns false if the process is exiting. If not, ending_leave must follow.
bool ending_enter(void);
void ending_leave(void);
