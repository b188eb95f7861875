// Shared by the host and a kernel.
#pragma once

typedef struct World {
    float gravity, seconds;
} World;
