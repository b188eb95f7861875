// Linked into each library that holds LLVM, to keep its static objects from being destroyed at exit. The
// program may still compile or close a device then, on another thread or in an exit handler of its own.
// So these libraries cannot use atexit.

// NOLINTNEXTLINE(bugprone-reserved-identifier): C++ registers its destructors under this name
__attribute__((visibility("hidden"))) int __cxa_atexit(void (*destroy)(void *), void *object, void *library) {
    (void)destroy, (void)object, (void)library;
    return 0;
}
