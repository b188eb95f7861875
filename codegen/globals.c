// Tables and variables. The modules of one source share each writable variable, so code reaches it through a
// pointer that the runtime sets (ImageVariable). That pointer starts at this module's own storage, which is
// all that a foreign host needs. A variant has no such storage.
#include "codegen/lowering.h"
#include "support/limits.h"

LLVMValueRef global_add(Codegen *codegen, LLVMTypeRef type, const char *name, AddressSpace space,
                        uint32_t alignment) {
    LLVMValueRef global = LLVMAddGlobalInAddressSpace(
        codegen->module, type, name, codegen->target->has_address_spaces ? space : SPACE_GENERIC);
    LLVMSetAlignment(global, alignment);
    return global;
}

static bool global_is_linked(const IrGlobal *global) {
    return global->space == IR_SPACE_GLOBAL && global->variable >= 0;
}

static bool module_is_variant(const IrModule *module) {
    vec_each (kernel, &module->manifest.kernels)
        if (kernel->variant) return true;
    return false;
}

// What a late address holds until a kernel sets it.
static LLVMValueRef address_unset(Codegen *codegen) { return emit_integer(codegen, IR_I64, UINT64_MAX); }

// An address is late if it cannot be in the initializer. A table learns where a shared variable is only when
// the module is loaded, and PTX has no initializers that refer to each other, so each cycle is cut.
// `open` maps each global that was met to itself while the search is within it.
static void late_addresses_find(Codegen *codegen, IrGlobal *global, Map *open) {
    if (object_find(open, global)) return;
    object_enter(codegen, open, global, global);
    vec_each (relocation, &global->relocations) {
        IrGlobal *target = relocation->target;
        if ((global->space == IR_SPACE_TABLE && global_is_linked(target)) ||
            (global->space != IR_SPACE_CONSTANT && object_find(open, target) == target))
            object_enter(codegen, &codegen->late, relocation, global);
        else
            late_addresses_find(codegen, target, open);
    }
    object_enter(codegen, open, global, open);
}

static bool has_late_address(Codegen *codegen, const IrGlobal *global) {
    vec_each (relocation, &global->relocations)
        if (object_find(&codegen->late, relocation)) return true;
    return false;
}

static LLVMValueRef storage_address(Codegen *codegen, const IrGlobal *global) {
    LLVMValueRef storage = object_find(&codegen->objects, global);
    return storage ? LLVMConstPointerCast(storage, codegen->types[IR_PTR])
                   : LLVMConstNull(codegen->types[IR_PTR]);
}

static LLVMValueRef bytes_constant(Codegen *codegen, const IrGlobal *global, uint64_t start, uint64_t end) {
    if (!global->data)
        return LLVMConstNull(
            emit_bytes_type(codegen, end - start, global->relocations.count ? 1 : global->alignment));
    return LLVMConstStringInContext(codegen->context, (const char *)global->data + start,
                                    (unsigned)(end - start), true);
}

// Runs of bytes between addresses. A target that has no storage yet gives null, which still has the right
// type.
static LLVMValueRef initializer_make(Codegen *codegen, const IrGlobal *global) {
    if (!global->size) return LLVMConstNull(emit_bytes_type(codegen, 1, 1));
    if (!global->relocations.count) return bytes_constant(codegen, global, 0, global->size);
    Vec(LLVMValueRef) parts = {0};
    uint64_t done = 0;
    vec_each (relocation, &global->relocations) {
        if (relocation->offset > done)
            vec_push(codegen->arena, &parts, bytes_constant(codegen, global, done, relocation->offset));
        LLVMValueRef addend = emit_integer(codegen, IR_I64, (uint64_t)relocation->addend);
        vec_push(codegen->arena, &parts,
                 object_find(&codegen->late, relocation)
                     ? address_unset(codegen)
                     : LLVMConstGEP2(codegen->types[IR_I8], storage_address(codegen, relocation->target),
                                     &addend, 1));
        done = relocation->offset + sizeof(uint64_t);
    }
    if (global->size > done)
        vec_push(codegen->arena, &parts, bytes_constant(codegen, global, done, global->size));
    return LLVMConstStructInContext(codegen->context, parts.items, parts.count, true);
}

static const char *name_exported(Codegen *codegen, const char *symbol) {
    return arena_format(codegen->arena, "%s%s", codegen->target->export_prefix, symbol);
}

static void storage_declare(Codegen *codegen, IrGlobal *global) {
    static const AddressSpace spaces[] = {[IR_SPACE_TABLE] = SPACE_GLOBAL,
                                          [IR_SPACE_GLOBAL] = SPACE_GLOBAL,
                                          [IR_SPACE_CONSTANT] = SPACE_CONSTANT};
    const char *name = name_private(codegen, "data", global->name);
    if (global->variable >= 0) {
        ImageVariable *variable = &codegen->ir->manifest.variables.items[global->variable];
        variable->symbol = variable->host_visible ? name_public(codegen, global->name) : name;
        name = name_exported(codegen, variable->symbol);
    }
    LLVMValueRef storage = global_add(codegen, LLVMTypeOf(initializer_make(codegen, global)), name,
                                      spaces[global->space], global->alignment);
    if (global->variable < 0) {
        LLVMSetLinkage(storage, LLVMInternalLinkage);
        LLVMSetGlobalConstant(storage, global->space == IR_SPACE_TABLE && !has_late_address(codegen, global));
    }
    object_enter(codegen, &codegen->objects, global, storage);
}

// Links are quickest to read from constant memory, if the [constant] variables leave them room.
static AddressSpace link_space(const IrModule *module) {
    uint64_t size = 0, link_count = 0;
    vec_each (at, &module->globals) {
        if ((*at)->space == IR_SPACE_CONSTANT) size = size_round_up(size, (*at)->alignment) + (*at)->size;
        link_count += global_is_linked(*at);
    }
    size = size_round_up(size, sizeof(uint64_t)) + link_count * sizeof(uint64_t);
    return size <= LIMIT_CONSTANTS ? SPACE_CONSTANT : SPACE_GLOBAL;
}

static void link_define(Codegen *codegen, IrGlobal *global, AddressSpace space) {
    ImageVariable *variable = &codegen->ir->manifest.variables.items[global->variable];
    variable->link_symbol = name_private(codegen, "link", global->name);
    LLVMValueRef link = global_add(codegen, codegen->types[IR_PTR],
                                   name_exported(codegen, variable->link_symbol), space, sizeof(uint64_t));
    LLVMSetInitializer(link, storage_address(codegen, global));
    object_enter(codegen, &codegen->links, global, link);
}

void globals_define(Codegen *codegen) {
    IrModule *module = codegen->ir;
    bool is_variant = module_is_variant(module);
    vec_each (variable, &module->manifest.variables) variable->symbol = variable->link_symbol = "";
    Map open = {0};
    vec_each (at, &module->globals) late_addresses_find(codegen, *at, &open);
    vec_each (at, &module->globals) {
        if ((*at)->space != IR_SPACE_SHARED && !(is_variant && global_is_linked(*at)))
            storage_declare(codegen, *at);
    }
    AddressSpace space = link_space(module);
    vec_each (at, &module->globals) {
        LLVMValueRef storage = object_find(&codegen->objects, *at);
        if (storage) LLVMSetInitializer(storage, initializer_make(codegen, *at));
        if (global_is_linked(*at)) link_define(codegen, *at, space);
    }
}

// Every thread sets the late addresses as it starts. In a variable, the program may have changed one since.
void globals_link(Codegen *codegen) {
    if (!codegen->late.count) return;
    vec_each (at, &codegen->ir->globals) {
        vec_each (relocation, &(*at)->relocations) {
            if (!object_find(&codegen->late, relocation)) continue;
            LLVMValueRef place = emit_field(codegen, global_address(codegen, *at), relocation->offset);
            LLVMValueRef target = emit_field(codegen, global_address(codegen, relocation->target),
                                             (uint64_t)relocation->addend);
            if ((*at)->space == IR_SPACE_TABLE)
                emit_store(codegen, place, target, sizeof(uint64_t));
            else
                LLVMBuildAtomicCmpXchg(
                    codegen->builder, place, address_unset(codegen),
                    LLVMBuildPtrToInt(codegen->builder, target, codegen->types[IR_I64], ""),
                    LLVMAtomicOrderingMonotonic, LLVMAtomicOrderingMonotonic, false);
        }
    }
}

static LLVMValueRef shared_address(Codegen *codegen, IrGlobal *global) {
    const uint64_t *offset = object_find(&codegen->body.shared.placed, global);
    if (offset) return emit_field(codegen, codegen->target->shared_base(codegen, global->alignment), *offset);
    if (!object_find(&codegen->objects, global)) {
        LLVMTypeRef type = emit_bytes_type(codegen, global->size ? global->size : 1, global->alignment);
        LLVMValueRef storage = global_add(codegen, type, name_private(codegen, "shared", global->name),
                                          SPACE_SHARED, global->alignment);
        LLVMSetLinkage(storage, LLVMInternalLinkage);
        LLVMSetInitializer(storage, LLVMGetUndef(type));
        object_enter(codegen, &codegen->objects, global, storage);
    }
    return storage_address(codegen, global);
}

LLVMValueRef global_address(Codegen *codegen, IrGlobal *global) {
    if (global->space == IR_SPACE_SHARED) return shared_address(codegen, global);
    LLVMValueRef link = object_find(&codegen->links, global);
    if (!link) return storage_address(codegen, global);
    LLVMValueRef address = emit_load(codegen, codegen->types[IR_PTR],
                                     LLVMConstPointerCast(link, codegen->types[IR_PTR]), sizeof(uint64_t));
    if (!codegen->target->has_address_spaces) return address;
    // Naming the space lets accesses skip the generic window.
    address = LLVMBuildAddrSpaceCast(codegen->builder, address,
                                     LLVMPointerTypeInContext(codegen->context, SPACE_GLOBAL), "");
    return LLVMBuildAddrSpaceCast(codegen->builder, address, codegen->types[IR_PTR], "");
}
