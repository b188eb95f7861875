// The compiler as its callers see it: one table of functions in a library that is loaded on first need. The
// command and the runtime both go through it. Every function may be called from any thread.
#pragma once

#include "image/facts.h"
#include "image/manifest.h"
#include "support/file.h"

// A target is a compute capability, such as 90 for sm_90, or this.
enum { COMPILER_CPU = 0 };

typedef enum CompilerEmit {
    COMPILER_EMIT_NOTHING, // only diagnostics
    COMPILER_EMIT_AST,
    COMPILER_EMIT_IR,          // after ir_prepare
    COMPILER_EMIT_FINISHED_IR, // after the last pass, for people: it cannot be compiled again
    COMPILER_EMIT_LLVM,
    COMPILER_EMIT_NVVM,
    COMPILER_EMIT_PTX,
    COMPILER_EMIT_BINARY, // a cubin; for cpu, a relocatable object for Compiler.load
} CompilerEmit;

typedef struct CompilerStrings {
    const char *const *items;
    uint32_t count;
} CompilerStrings;

// A file that #include finds in memory, before any folder.
typedef struct CompilerHeader {
    const char *name, *text;
} CompilerHeader;

// Zeroed options are the defaults.
typedef struct CompilerOptions {
    CompilerStrings include_folders;
    CompilerStrings defines;  // "NAME" or "NAME=value"
    CompilerStrings warnings; // what follows -W: "error", "all", "no-unused-extent"
    const CompilerHeader *headers;
    uint32_t header_count;
    bool no_optimize, line_tables, fast_math, no_warnings;
    bool instrument; // for the check device: cpu code that reports all it does (image/probe.h)
    bool color;      // in diagnostics
    bool verify;     // check the IR after every pass, as debug builds always do
} CompilerOptions;

typedef struct CompilerInstance {
    const char *kernel;
    const char *arguments; // as ImageKernel.instance: "float,3"
} CompilerInstance;

typedef struct CompilerVariant {
    const char *symbol;
    ImageFacts facts;
    const ImagePlan *plan; // NULL asks for the plan that this compiler ranks as `candidate`
    uint32_t candidate;
    // In place of the last three: the first of CompilerResult.candidates, if it promises much. The request
    // needs a prepared `text`, a GPU and COMPILER_EMIT_BINARY.
    bool is_guessed;
} CompilerVariant;

// A file that a result depends on.
typedef struct CompilerDependency {
    const char *path;
    bool found;       // false: it was looked for, and must stay absent
    const char *text; // followed by a NUL; two paths to one file have the same address
    size_t length;
} CompilerDependency;

typedef struct CompilerRequest {
    // Names the input in messages, anchors its quoted includes, and is read when `text` is NULL. The ending
    // .cu selects CUDA's dialect, and .kir the IR's text form.
    const char *path;
    const char *text;
    bool is_prepared; // `text` is the `ir` of an earlier result, whatever `path` says
    CompilerOptions options;
    uint32_t target;
    char target_suffix;    // 'a' for sm_90a, or zero
    uint32_t later_target; // a later GPU, for which the target's PTX is assembled too; or zero
    CompilerEmit emit;
    ImageLaunches launches;
    bool keep_ir;         // fill CompilerResult.ir
    bool keep_ptx;        // and CompilerResult.ptx
    bool for_any_host;    // other CUDA hosts than kcc may launch the kernels
    bool allows_parts;    // PTX and cubins may be several (image/parts.h), each with its own manifest
    bool keep_candidates; // fill CompilerResult.candidates; needs `keep_ir` and a cubin
    const CompilerInstance *instances; // built beside all the kernels that are not templates
    uint32_t instance_count;
    CompilerStrings kernels;            // build only these; none means all
    const char *only;                   // if set, build no kernel of another name
    const CompilerVariant *variant;     // if set, only this is built
    const CompilerDependency *snapshot; // of an earlier result, to read in place of the disk
    uint32_t snapshot_count;
} CompilerRequest;

typedef enum CompilerStatus {
    COMPILER_OK,
    COMPILER_BAD_SOURCE, // or a bad option, instance or target
    COMPILER_NO_FILE,    // `path` cannot be read
    COMPILER_NO_TOOLKIT, // a library that the target needs is missing
    COMPILER_OUT_OF_MEMORY,
    COMPILER_INTERNAL_ERROR,
} CompilerStatus;

// A variant for any size that the compiler expects much of, with no launch to go by.
typedef struct CompilerCandidate {
    const char *symbol;
    Bytes ptx, cubin; // the cubin is for the request's `later_target`, if it has one
} CompilerCandidate;

// All that a result points to lives in its arena, which the caller frees with arena_free, on failure too.
typedef struct CompilerResult {
    Arena arena;
    const char *diagnostics; // errors and warnings, ready to print; never NULL
    const char *refusal;     // why the variant's plan is not legal, or NULL
    const char *output;      // followed by a NUL that `output_size` does not count
    size_t output_size;
    ImageManifest manifest; // also inside PTX and cubins (image/embed.h), but not inside cpu objects
    const char *ir;         // the text after ir_prepare, from which variants are built
    Text ptx;               // that a cubin was assembled from
    Text later_cubin;       // for `later_target`
    bool depends_on_target; // the source asked for the architecture, so `ir` is for this target alone
    Vec(CompilerCandidate) candidates; // kernel by kernel, the most promising first
    Vec(CompilerDependency) dependencies;
} CompilerResult;

// A cpu object in executable memory.
typedef struct CompilerCode CompilerCode;

enum { COMPILER_MESSAGE_SIZE = 512 };

typedef struct Compiler {
    uint32_t version; // COMPILER_TABLE_VERSION
    // Overwrites `*result`.
    CompilerStatus (*compile)(const CompilerRequest *request, CompilerResult *result);
    // Loads now what a compile for COMPILER_CPU and `load` would. The reason lasts as long as the process.
    bool (*open_native)(const char **error);
    // Returns NULL and says why in `message`, which is empty if memory ran out. The object's bytes are
    // copied.
    CompilerCode *(*load)(const void *object, size_t size, char message[COMPILER_MESSAGE_SIZE]);
    // The address of a kernel's CpuKernel, of a variable's `symbol` or `link_symbol`, or of
    // IMAGE_FAULT_SYMBOL; NULL if there is none. Returns false if memory ran out.
    bool (*find)(CompilerCode *code, const char *symbol, void **address);
    void (*unload)(CompilerCode *code);
} Compiler;

enum { COMPILER_TABLE_VERSION = 7 };

// The rest is in the small static library kcc_compiler_client, which holds no compiler.

// Loads libkcc-compiler.so, once, from the folder of libkcc or from the library folder of the running
// command. Returns NULL, with the reason in `*error`, which lasts as long as the process.
const Compiler *compiler_open(const char **error);

// Appends bytes that differ whenever the builds that make code for `target` do: the compiler's, and libNVVM's
// and nvJitLink's or this processor's model. Loads none of them. Returns false if the compiler is not
// installed.
bool compiler_identify(Text *identity, uint32_t target);
