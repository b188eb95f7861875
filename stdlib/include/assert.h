// `assert` is built in. Each inclusion looks at NDEBUG afresh, as C requires.
#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#endif

#define static_assert _Static_assert
