// Errors, warnings and notes, as `file:line:column: error: ...` with the source line and a caret, followed by
// the macros that led there. They are written to a Text, and never printed.
#pragma once

#include "support/limits.h"
#include "support/map.h"
#include "support/source.h"
#include "support/text.h"

typedef enum Warning {
#define WARNING(id, name, on) WARNING_##id,
#include "support/warnings.def"
#undef WARNING
    WARNING_COUNT
} Warning;

typedef enum DiagnosticChoice { DIAGNOSTIC_DEFAULT, DIAGNOSTIC_YES, DIAGNOSTIC_NO } DiagnosticChoice;

// Zeroed options are the defaults.
typedef struct DiagnosticOptions {
    bool colour, no_warnings, warnings_are_errors;
    uint32_t error_limit;                                 // 0 means LIMIT_ERRORS
    uint8_t enabled[WARNING_COUNT], fatal[WARNING_COUNT]; // each a DiagnosticChoice
} DiagnosticOptions;

// Applies what follows -W: `all`, `extra`, `error`, `no-error`, NAME, no-NAME, error=NAME or no-error=NAME.
// Returns false if it is none of these.
bool diagnostic_options_apply(DiagnosticOptions *options, const char *flag);

// Start one as `Diagnostics diagnostics = {.sources = sources, .text = {.arena = arena}, .options = ...}`.
typedef struct Diagnostics {
    Sources *sources;
    Text text;
    DiagnosticOptions options;
    uint32_t error_count, warning_count; // a warning that was made an error counts as an error
    bool is_closed;      // nothing more is shown, so work may stop: after too many errors, or a limit
    bool dropping_notes; // the last error or warning was not shown
    Map shown;           // so that each generic instance does not repeat a message
} Diagnostics;

// A location of 0 gives a message with no place. The same message at the same place is shown once.
void diagnostic_error(Diagnostics *diagnostics, Location location, const char *format, ...) PRINTF_LIKE(3, 4);
void diagnostic_verror(Diagnostics *diagnostics, Location location, const char *format, va_list arguments)
    PRINTF_LIKE(3, 0);

// Says nothing if the warning is off, or the place is in kcc's own text.
void diagnostic_warning(Diagnostics *diagnostics, Warning warning, Location location, const char *format, ...)
    PRINTF_LIKE(4, 5);
void diagnostic_vwarning(Diagnostics *diagnostics, Warning warning, Location location, const char *format,
                         va_list arguments) PRINTF_LIKE(4, 0);

// Adds to the last error or warning, if that was shown.
void diagnostic_note(Diagnostics *diagnostics, Location location, const char *format, ...) PRINTF_LIKE(3, 4);

// Whether this warning would be shown, and so is worth any work.
bool diagnostic_is_enabled(const Diagnostics *diagnostics, Warning warning);

// Finds what a misspelt name may mean. Start one as `Suggestion suggestion = {.wanted = name}` and offer it
// each candidate; `best` stays NULL unless one is close.
typedef struct Suggestion {
    const char *wanted, *best;
    uint32_t distance;
} Suggestion;
void suggestion_offer(Suggestion *suggestion, const char *candidate);
