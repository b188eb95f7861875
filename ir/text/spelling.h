// The words of the IR's text form, shared by its printer and its parser.
#pragma once

#include "ir/ir.h"

enum { IR_TEXT_VERSION = 1 };

// Each list ends in NULL.
extern const char *const ir_type_names[],
    *const ir_flag_names[], *const ir_launch_names[], *const ir_space_names[], *const ir_inlining_names[];

// A 32-bit member of IrDetail, written `name=value` unless it is zero.
typedef struct IrField {
    IrOp op;
    const char *name;
    size_t offset;
    const char *const *words; // for its values; NULL for a number
} IrField;

extern const IrField ir_fields[]; // ends with a NULL name
