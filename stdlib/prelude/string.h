// <string.h>, <ctype.h> in the C locale, and what is simple of <stdio.h> and <stdlib.h>.

static inline void *memcpy(void *to, const void *from, size_t size) {
    for (size_t i = 0; i < size; i++) ((char *)to)[i] = ((const char *)from)[i];
    return to;
}

static inline void *memmove(void *to, const void *from, size_t size) {
    if ((size_t)to - (size_t)from >= size) return memcpy(to, from, size);
    while (size--) ((char *)to)[size] = ((const char *)from)[size];
    return to;
}

static inline void *memset(void *to, int byte, size_t size) {
    for (size_t i = 0; i < size; i++) ((char *)to)[i] = byte;
    return to;
}

static inline int memcmp(const void *a, const void *b, size_t size) {
    for (const unsigned char *x = a, *y = b; size--; x++, y++)
        if (*x != *y) return *x - *y;
    return 0;
}

static inline void *memchr(const void *data, int byte, size_t size) {
    for (const char *at = data; size--; at++)
        if (*at == (char)byte) return (void *)at;
    return NULL;
}

static inline size_t strnlen(const char *text, size_t limit) {
    size_t length = 0;
    while (length < limit && text[length]) length++;
    return length;
}

static inline size_t strlen(const char *text) { return strnlen(text, SIZE_MAX); }

static inline int strncmp(const char *a, const char *b, size_t limit) {
    for (; limit && *a && *a == *b; limit--) a++, b++;
    return limit ? (unsigned char)*a - (unsigned char)*b : 0;
}

static inline int strcmp(const char *a, const char *b) { return strncmp(a, b, SIZE_MAX); }
static inline char *strcpy(char *to, const char *from) { return memcpy(to, from, strlen(from) + 1); }

static inline char *strncpy(char *to, const char *from, size_t size) {
    size_t length = strnlen(from, size);
    memset(to + length, 0, size - length);
    return memcpy(to, from, length);
}

static inline char *strncat(char *to, const char *from, size_t limit) {
    char *end = to + strlen(to);
    size_t length = strnlen(from, limit);
    memcpy(end, from, length);
    end[length] = 0;
    return to;
}

static inline char *strcat(char *to, const char *from) { return strncat(to, from, SIZE_MAX); }
static inline char *strchr(const char *text, int c) { return memchr(text, c, strlen(text) + 1); }

static inline char *strrchr(const char *text, int c) {
    for (size_t i = strlen(text) + 1; i--;)
        if (text[i] == (char)c) return (char *)text + i;
    return NULL;
}

static inline char *strstr(const char *text, const char *part) {
    for (size_t length = strlen(part); strncmp(text, part, length); text++)
        if (!*text) return NULL;
    return (char *)text;
}

static inline size_t strspn(const char *text, const char *accepted) {
    size_t length = 0;
    while (text[length] && strchr(accepted, text[length])) length++;
    return length;
}

static inline size_t strcspn(const char *text, const char *rejected) {
    size_t length = 0;
    while (!strchr(rejected, text[length])) length++;
    return length;
}

static inline char *strpbrk(const char *text, const char *wanted) {
    text += strcspn(text, wanted);
    return *text ? (char *)text : NULL;
}

static inline int isdigit(int c) { return c >= '0' && c <= '9'; }
static inline int islower(int c) { return c >= 'a' && c <= 'z'; }
static inline int isupper(int c) { return c >= 'A' && c <= 'Z'; }
static inline int isalpha(int c) { return islower(c) || isupper(c); }
static inline int isalnum(int c) { return isalpha(c) || isdigit(c); }
static inline int isxdigit(int c) { return isdigit(c) || ((c | 32) >= 'a' && (c | 32) <= 'f'); }
static inline int isblank(int c) { return c == ' ' || c == '\t'; }
static inline int isspace(int c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
static inline int isprint(int c) { return c >= ' ' && c <= '~'; }
static inline int isgraph(int c) { return c > ' ' && c <= '~'; }
static inline int ispunct(int c) { return isgraph(c) && !isalnum(c); }
static inline int iscntrl(int c) { return (c >= 0 && c < ' ') || c == 127; }
static inline int tolower(int c) { return isupper(c) ? c + 32 : c; }
static inline int toupper(int c) { return islower(c) ? c - 32 : c; }

static inline int puts(const char *text) {
    printf("%s\n", text);
    return 1;
}

static inline int putchar(int c) {
    printf("%c", c);
    return (unsigned char)c;
}

static inline long atol(const char *text) {
    while (isspace(*text)) text++;
    bool negative = *text == '-';
    unsigned long value = 0;
    for (text += negative || *text == '+'; isdigit(*text); text++) value = value * 10 + (*text - '0');
    return negative ? -value : value;
}

static inline int atoi(const char *text) { return atol(text); }

#define DIVISION(name, T)                                                                                    \
    typedef struct {                                                                                         \
        T quot, rem;                                                                                         \
    } name##_t;                                                                                              \
    static inline name##_t name(T a, T b) { return (name##_t){a / b, a % b}; }
DIVISION(div, int)
DIVISION(ldiv, long)
DIVISION(lldiv, long long)
#undef DIVISION
