// Kernels that are built into the program. `kcc k.kc -o k.c` defines the bundle kcc_kernels_k, and a typed
// launcher for each of its kernels. A bundle loads on a device at its first use there, until the device
// closes.
#ifndef KCC_BUNDLE_H
#define KCC_BUNDLE_H

#include <kcc.h>

#ifdef __cplusplus
extern "C" {
#endif

// Generated files and compiled programs hold these structs, so they never change within a version. A library
// skips the kinds of image that it does not know.
enum { KCC_BUNDLE_VERSION = 1 };
enum {
    KCC_IMAGE_CUBIN,
    KCC_IMAGE_PTX,
    KCC_IMAGE_IR,
    KCC_IMAGE_VARIANT,         // that a tuning run chose
    KCC_IMAGE_CANDIDATE_CUBIN, // the variants of one kernel that the compiler expects most of, compressed
    KCC_IMAGE_CANDIDATE_PTX,
};
enum { KCC_ARCH_CHECK = -2, KCC_ARCH_ANY = -1, KCC_ARCH_CPU = 0 }; // of IR; `check` needs its own

// A cubin, PTX or IR may be compressed too. Such an image is a frame of Zstandard, of at most so many bytes.
enum { KCC_IMAGE_MOST_UNPACKED = 1 << 28 };

typedef struct kcc_image {
    int kind;
    int arch;           // 90 for sm_90
    char suffix;        // 'a' for sm_90a, or zero
    const char *choice; // of a variant: the launches that it is for; of a candidate: its kernel's symbol
    const unsigned char *data;
    size_t size;
} kcc_image;

typedef struct kcc_bundle {
    int version;
    uint64_t hash; // of all the rest, because a library that is loaded anew may land at the same address
    const char *name;
    const char *const *kernels;
    size_t kernel_count;
    const kcc_image *images;
    size_t image_count;
} kcc_bundle;

// Launches the kernel of this index on the device of `config.stream`, or else of the first tensor.
KCC_API kcc_status kcc_bundle_launch(const kcc_bundle *bundle, size_t kernel, kcc_config config,
                                     const kcc_argument *arguments, size_t count);

// As kcc_module_kernel and kcc_module_variable. Either loads the bundle, which is best done before a
// persistent kernel starts.
KCC_API kcc_status kcc_bundle_kernel(const kcc_bundle *bundle, kcc_device *device, const char *name,
                                     kcc_kernel **kernel);
KCC_API kcc_status kcc_bundle_variable(const kcc_bundle *bundle, kcc_device *device, const char *name,
                                       kcc_tensor **tensor);

#ifdef __cplusplus
}
#define KCC_ASSERT_ static_assert
#else
#define KCC_ASSERT_ _Static_assert
#endif

// The host's compiler must lay out a shared struct as kcc did.
#define KCC_ASSERT_STRUCT(T, size, alignment)                                                                \
    KCC_ASSERT_(sizeof(T) == (size) && __alignof__(T) == (alignment), #T " differs between host and kernel")
#define KCC_ASSERT_FIELD(T, field, offset, size)                                                             \
    KCC_ASSERT_(offsetof(T, field) == (offset) && sizeof(((T *)0)->field) == (size),                         \
                #T "." #field " differs between host and kernel")

#endif
