// Finds the loads, or the stores, of a block that may become one access: those that fall in one aligned chunk
// of up to 16 bytes, with no conflicting access between them.
//
// A chunk's alignment is known in one of two ways. A variant knows its launch's pointers, so the access
// analysis proves it. Any kernel knows what the source's types promise: the front end copies a float4 lane by
// lane, so that locals can live in registers, and libNVVM joins the lanes again only some of the time.
#pragma once

#include "ir/analysis/accesses.h"
#include "ir/passes/pass.h"

enum { CHUNK_MAX_SIZE = 16 };

typedef struct Member {
    IrValue *access;
    uint32_t index; // of its element in the chunk
} Member;

typedef struct Chunk {
    Access span;
    uint32_t element_size, alignment;
    bool needs_all;      // only a type promises its alignment, so what lies around the members is unknown
    bool is_open;        // later accesses may still join
    Vec(Member) members; // two or more, in the block's order
} Chunk;

// Calls `merge` for each chunk of `op`, IR_LOAD or IR_STORE. Returns whether there were any.
bool chunks_merge(Pass *pass, IrOp op, void (*merge)(IrFunction *function, const Chunk *chunk));

// Emits the address of the chunk's element `index`, from that of a member.
static inline IrValue *chunk_address(IrBuilder *builder, const Chunk *chunk, const Member *member,
                                     uint32_t index) {
    return ir_offset(builder, member->access->operands[0],
                     ((int64_t)index - member->index) * chunk->element_size);
}
