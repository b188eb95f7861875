// Linked into each program of a sanitized build. NVIDIA's libraries keep memory that no call gives back.

// NOLINTNEXTLINE(bugprone-reserved-identifier): LeakSanitizer looks for this name
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void) {
    return "leak:libnvJitLink.so\nleak:libnvvm.so\nleak:libcuda.so\n";
}

// NOLINTNEXTLINE(bugprone-reserved-identifier): as above; tests read what programs print
__attribute__((visibility("default"))) const char *__lsan_default_options(void) {
    return "print_suppressions=0";
}
