// Finding kernels and their instances' code.
#include "runtime/module/kernel.h"

#include "image/names.h"
#include "image/rules.h"
#include "runtime/tuner/tuner.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_NAMED = 12 }; // in a message

const char *kcc_module_kernel_name(const kcc_module *module, size_t index) {
    return module && index < module->declared.count ? module->declared.items[index]->name : NULL;
}

static bool words_match(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, " ");
        b += strspn(b, " ");
        if (*a != *b || !*a) return *a == *b;
    }
}

// A NULL `instance` matches any.
static const ImageKernel *unit_instance(const Unit *unit, const char *kernel, const char *instance) {
    vec_each (image, &unit->build.manifest.kernels)
        if (!image->is_template && !strcmp(image->name, kernel) &&
            (!instance || words_match(image->instance, instance)))
            return image;
    return NULL;
}

static kcc_status unit_compile(kcc_module *module, const CompilerRequest *request, Unit **unit) {
    Build build = {0};
    kcc_status status = build_obtain(request, module->uses_cache, &build);
    if (status == KCC_OK) status = module_add_warnings(module, build.warnings);
    if (status == KCC_OK) return unit_load(module, &build, false, unit);
    arena_free(&build.arena);
    return status;
}

// Without its source, a module knows an instance only by the text that the compiler gave it.
static kcc_status instance_refuse(const kcc_kernel *kernel, const char *name) {
    const char *template = kernel->image->name;
    size_t count = 0;
    error_set("the module has no instance '%s<%s>'", template, name);
    vec_each (part, &kernel->module->parts)
        vec_each (image, &(*part)->build.manifest.kernels)
            if (!image->is_template && !strcmp(image->name, template) && count++ <= MOST_NAMED)
                error_set("%s%s <%s>", kcc_last_error(), count == 1 ? "; it has" : ",",
                          count <= MOST_NAMED ? image->instance : "...");
    error_set("%s. %sTo build another, add --instance %s=%s", kcc_last_error(),
              count ? "Name one just so, with values in place of macros and expressions. " : "", template,
              name);
    return KCC_ERROR_NOT_FOUND;
}

static kcc_status instance_compile(const kcc_kernel *kernel, const char *name, Unit **unit) {
    kcc_module *module = kernel->module;
    CompilerRequest request = module->request;
    if (!request.text) return instance_refuse(kernel, name);
    request.instances = &(CompilerInstance){kernel->image->name, name};
    request.instance_count = 1;
    request.snapshot = module->build.dependencies.items;
    request.snapshot_count = module->build.dependencies.count;
    request.only = kernel->image->name;
    request.allows_parts = false;
    return unit_compile(module, &request, unit);
}

static void instance_free(Instance *instance) {
    if (!instance) return;
    instance_free(instance->large);
    tuner_free(instance->tuner);
    free(instance);
}

static kcc_status instance_start(Instance *instance, const ImageKernel *image) {
    TRY(unit_function(instance->unit, image, &instance->function));
    return tuner_create(instance);
}

static kcc_status large_add(Instance *small, Unit *unit, const ImageKernel *image) {
    Instance *large = calloc(1, sizeof *large);
    if (!large) return fail_memory();
    large->unit = unit;
    kcc_status status = instance_start(large, image);
    if (status == KCC_OK)
        small->large = large;
    else
        free(large);
    return status;
}

kcc_status instance_load(kcc_kernel *kernel, const char *name, Instance *instance) {
    const ImageKernel *image = NULL;
    for (uint32_t i = 0; !image && i < kernel->module->parts.count; i++) {
        instance->unit = kernel->module->parts.items[i];
        image = unit_instance(instance->unit, kernel->image->name, name);
    }
    if (!image) {
        TRY(instance_compile(kernel, name, &instance->unit));
        image = unit_instance(instance->unit, kernel->image->name, NULL);
    }
    if (!image)
        return fail(KCC_ERROR_COMPILE, "'%s' has changed since the module was loaded", kernel->image->name);
    // With a parameter pack, only an instance that is asked for by name can have another count.
    if (image->parameters.count != kernel->image->parameters.count && !kernel->is_instance)
        return fail(KCC_ERROR_COMPILE, "'%s<%s>' has %u parameters, not %u; get it by that name", image->name,
                    name, image->parameters.count, kernel->image->parameters.count);
    if (!image->version32) return instance_start(instance, image);
    TRY(large_add(instance, instance->unit, image));
    kcc_status status = instance_start(instance, image->version32);
    if (status != KCC_OK) instance_free(atomic_exchange(&instance->large, NULL));
    return status;
}

static kcc_status large_compile(Instance *small) {
    kcc_module *module = small->unit->module;
    const ImageKernel *image = small->function.image;
    if (!small->unit->build.ir)
        return fail(KCC_ERROR_UNAVAILABLE, "'%s' was built only for smaller launches", image->name);
    CompilerRequest request = module_request(module->object.device, module->request.path);
    request.text = small->unit->build.ir;
    request.is_prepared = true;
    request.only = image->name;
    request.options.line_tables = module->request.options.line_tables;
    Unit *unit;
    TRY(unit_compile(module, &request, &unit));
    const ImageKernel *large = unit_instance(unit, image->name, image->instance);
    if (large && kernels_take_same_arguments(large, image)) return large_add(small, unit, large);
    return fail(KCC_ERROR_FILE, "the module's IR does not match its code for '%s'", image->name);
}

kcc_status instance_enlarge(kcc_kernel *kernel, Instance **instance) {
    pthread_mutex_lock(&kernel->lock);
    kcc_status status = (*instance)->large ? KCC_OK : large_compile(*instance);
    pthread_mutex_unlock(&kernel->lock);
    if (status == KCC_OK) *instance = (*instance)->large;
    return status;
}

void kernel_finish(kcc_kernel *kernel) {
    for (Instance *instance = kernel->instances, *next; instance; instance = next) {
        next = instance->next;
        instance_free(instance);
    }
    pthread_mutex_destroy(&kernel->lock);
}

typedef struct Search {
    kcc_module *module;
    const char *name;
    kcc_kernel *kernel;
} Search;

// Such as `ops::scale(T *)`, for `scale` or `ops::scale`.
static bool is_overload_of(const ImageKernel *image, const char *name, size_t length) {
    size_t own = strcspn(image->name, "(");
    const char *start = image->name + own - (own < length ? 0 : length);
    return own >= length && memcmp(start, name, length) == 0 && (start == image->name || start[-1] == ':');
}

static kcc_status search_refuse(const Search *search, size_t length) {
    uint32_t overloads = 0;
    error_set("more than one kernel is named '%.*s'", (int)length, search->name);
    vec_each (image, &search->module->declared)
        if (is_overload_of(*image, search->name, length))
            error_set("%s%s%s", kcc_last_error(), overloads++ ? ", " : "; name one of ", (*image)->name);
    if (overloads > 1) return KCC_ERROR_NOT_FOUND;
    error_set("the module has no kernel named '%s'", search->name);
    const char *name = NULL;
    for (size_t i = 0; i <= MOST_NAMED && (name = kcc_module_kernel_name(search->module, i)); i++)
        error_set("%s%s%s", kcc_last_error(), i ? ", " : "; it has ", i < MOST_NAMED ? name : "...");
    return KCC_ERROR_NOT_FOUND;
}

static kcc_kernel *kernel_new(const Search *search, const ImageKernel *image) {
    kcc_module *module = search->module;
    kcc_kernel *kernel = arena_new(&module->arena, kcc_kernel);
    *kernel = (kcc_kernel){.module = module,
                           .next = module->kernels,
                           .name = arena_string(&module->arena, search->name, strlen(search->name)),
                           .image = image,
                           .signature = signature_describe(&module->arena, image),
                           .choice_count = image->generics.count,
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .pin = KCC_UNPINNED};
    vec_each (parameter, &image->parameters) kernel->choice_count += parameter->specialize;
    return kernel;
}

static kcc_status search_add(Search *search, const ImageKernel *image, const char *given) {
    kcc_kernel *kernel = kernel_new(search, image);
    kernel->given = given;
    kernel->given_count = given ? kernel_arguments_count(given) : 0;
    if (kernel->choice_count > KERNEL_MAX_CHOICES)
        return fail(KCC_ERROR_ARGUMENT, "kernel '%s' has more than %d type and [specialize] parameters",
                    image->name, KERNEL_MAX_CHOICES);
    search->kernel = search->module->kernels = kernel;
    return KCC_OK;
}

// Whether a launch's tensors can give the template's parameters from the first on, of which there are some.
static bool tensors_give_rest(const ImageKernel *template, uint32_t first) {
    for (uint32_t i = first; i < template->generics.count; i++)
        if (!generic_first_tensor(template, template->generics.items[i])) return false;
    return first < template->generics.count;
}

// The kernel has just the one instance, and its signature.
static kcc_status search_add_instance(Search *search, const ImageKernel *template, const char *arguments) {
    kcc_kernel *kernel = kernel_new(search, template);
    if (kernel->choice_count != template->generics.count)
        return fail(KCC_ERROR_ARGUMENT,
                    "'%s' has [specialize] parameters, so its launches choose its instances", template->name);
    kernel->is_instance = true;
    Instance *instance = calloc(1, sizeof *instance);
    if (!instance) return fail_memory();
    kcc_status status = instance_load(kernel, arguments, instance);
    if (status != KCC_OK) {
        free(instance);
        return status;
    }
    kernel->instances = instance;
    kernel->choice_count = 0;
    kernel->image = (instance->large ? instance->large : instance)->function.image;
    search->module->kernels = kernel;
    const char *name = kernel->name;
    kernel->name = NULL; // in case memory runs out
    kernel->signature = signature_describe(&search->module->arena, kernel->image);
    kernel->name = name;
    search->kernel = kernel;
    return KCC_OK;
}

// The arguments choose among templates that share a name, if just one takes them.
static kcc_status search_overloads(Search *search, size_t length, const char *arguments) {
    kcc_status status = search_refuse(search, length);
    kcc_kernel *found = NULL;
    vec_each (image, &search->module->declared) {
        if (!(*image)->is_template || !is_overload_of(*image, search->name, length)) continue;
        status = search_add_instance(search, *image, arguments);
        if (status == KCC_ERROR_MEMORY && found) found->name = NULL;
        if (status == KCC_ERROR_MEMORY) return status;
        if (status != KCC_OK) continue;
        if (found) {
            found->name = search->kernel->name = NULL;
            return fail(KCC_ERROR_ARGUMENT, "more than one kernel takes <%s>; name one, as in '%s<%s>'",
                        arguments, (*image)->name, arguments);
        }
        found = search->kernel;
    }
    search->kernel = found;
    return found ? KCC_OK : status;
}

static kcc_status search_run(void *context) {
    Search *search = context;
    for (search->kernel = search->module->kernels; search->kernel; search->kernel = search->kernel->next)
        if (search->kernel->name && strcmp(search->kernel->name, search->name) == 0) return KCC_OK;
    const char *arguments =
        strchr(search->name, '<') ? kernel_name_arguments(&search->module->arena, search->name) : NULL;
    size_t length = arguments ? kernel_name_length(search->name) : strlen(search->name);
    vec_each (at, &search->module->declared) {
        const ImageKernel *image = *at;
        if (!qualified_name_matches(image->namespaces, image->name, search->name, length) ||
            (arguments && !image->is_template))
            continue;
        return !arguments || tensors_give_rest(image, kernel_arguments_count(arguments))
                   ? search_add(search, image, arguments)
                   : search_add_instance(search, image, arguments);
    }
    return arguments ? search_overloads(search, length, arguments) : search_refuse(search, length);
}

kcc_status kcc_module_kernel(kcc_module *module, const char *name, kcc_kernel **kernel) {
    REQUIRE_RESULT(kernel);
    REQUIRE(module);
    REQUIRE(name);
    TRY(device_check(module->object.device));
    Search search = {module, name, NULL};
    pthread_mutex_lock(&module->lock);
    kcc_status status = error_guard(search_run, &search);
    pthread_mutex_unlock(&module->lock);
    TRY(status);
    // Loading code can wait for running kernels, so it is done now, before a persistent one can start.
    const ImageKernel *image = search.kernel->image;
    Instance *instance = NULL;
    if (!image->is_template) TRY(kernel_select(search.kernel, NULL, image->parameters.count, &instance));
    if (instance) tuner_guess(instance->tuner);
    *kernel = search.kernel;
    return KCC_OK;
}

const kcc_signature *kcc_kernel_signature(const kcc_kernel *kernel) {
    return kernel ? &kernel->signature : NULL;
}
