// Apart from run.c, because the indexer links that file to make the library that this one needs.
#include "frontend/preprocessor/state.h"

Preprocessed preprocess(const PreprocessorOptions *options, Names *names, Diagnostics *diagnostics) {
    Preprocessor pp = preprocessor_make(options, library_choose(options->cuda), names, diagnostics);
    pp.result.tokens = preprocessor_run(&pp);
    pp.result.tainted = pp.taints.tokens;
    return pp.result;
}
