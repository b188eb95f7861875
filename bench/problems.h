// The plain kernels' table. To add one, write kernels/<name>.cu and kernels/<name>.kc, and give it a
// function and a row in problems.c.
#pragma once

#include <kcc.h>

typedef enum Size { SIZE_ROUND, SIZE_RAGGED, SIZE_SMALL, SIZE_TINY, SIZE_COUNT } Size;

typedef enum Role {
    ROLE_END,
    ROLE_INPUT,
    ROLE_OUTPUT, // filled before each run, like an input
    ROLE_SCALAR,
    ROLE_EXTENT, // an int that only the .cu kernel takes: the .kc kernel gets it from its tensors
} Role;

typedef struct Operand {
    Role role;
    kcc_type type; // a scalar is KCC_I32 or KCC_F32
    kcc_shape shape;
    double value;         // of a scalar; the least element of a tensor
    double spread, slope; // element i is value + slope * i + a random share of spread
} Operand;

enum { MAX_OPERANDS = 10 };

// One launch, with the .cu kernel's arguments in order.
typedef struct Problem {
    int64_t threads[3], block[3];
    Operand operands[MAX_OPERANDS];
    double slack;  // how far an output may be from nvcc's, beyond rounding in proportion to its size
    double strays; // the share of the outputs that may be further, where rounding is chaotic
    bool reads_outputs;
} Problem;

typedef enum Group {
    GROUP_TEN, // those that the headline figure covers
    GROUP_OTHER,
    GROUP_INDIRECT, // checks indices that it reads from memory, which no pass can hoist
    GROUP_UNSEEN,   // written after the optimizer
} Group;

typedef struct Plain {
    const char *name;
    Problem (*pose)(int64_t n);
    Group group;
    int64_t sizes[SIZE_COUNT];
} Plain;

extern const Plain plains[]; // ends with a NULL name
extern const char *const size_names[SIZE_COUNT];

size_t plains_count(void);

// Its grid and block, in full.
kcc_config problem_config(const Problem *problem);
