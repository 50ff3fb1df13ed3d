/* How a broken rule of the hardware is reported, and the argument types that let a range be checked. */
#ifndef ASCENDC_MODEL_RUNTIME_RULES_H
#define ASCENDC_MODEL_RUNTIME_RULES_H

#include <ascendc_model/runtime/soc.h>

/* Two failing calls that the optimiser folded into one would have no line. */
#if defined(__clang__)
#define ASCENDC_MODEL_KEEP_LINE __attribute__((nomerge))
#else
#define ASCENDC_MODEL_KEEP_LINE
#endif

namespace AscendC::model {

/* The API call in progress, for messages. */
inline const char *current_call = "the kernel";

/* Prints the rule and aborts, so that a sanitizer or a debugger shows the kernel's line. */
[[noreturn, gnu::format(printf, 2, 3), gnu::noinline]] ASCENDC_MODEL_KEEP_LINE inline void
broken(const char *rule, const char *format, ...) {
    char text[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "\nAscend C rule broken: %s: %s %s\n", rule, current_call, text);
    abort();
}

inline int64_t in_range(const char *name, int64_t value, int64_t least, int64_t most) {
    if (value < least || value > most) {
        broken("out-of-range", "has %s = %lld, outside %lld to %lld", name, static_cast<long long>(value),
               static_cast<long long>(least), static_cast<long long>(most));
    }
    return value;
}

/* An integer argument as the kernel computed it. The device's narrow parameter would wrap it without a word. */
struct Number {
    int64_t value;

    template <class T, class = decltype(static_cast<int64_t>(std::declval<T>()))>
    constexpr Number(T given) : value(static_cast<int64_t>(given)) {}
};

/* A field of a parameter struct. It reads as a T, and remembers a value that does not fit one. */
template <class T> struct Field {
    int64_t value;

    template <class U, class = decltype(static_cast<int64_t>(std::declval<U>()))>
    constexpr Field(U given) : value(static_cast<int64_t>(given)) {}
    constexpr operator T() const {
        return static_cast<T>(value);
    }
    constexpr Field &operator+=(Number other) {
        return *this = value + other.value;
    }
    constexpr Field &operator-=(Number other) {
        return *this = value - other.value;
    }
    constexpr Field &operator*=(Number other) {
        return *this = value * other.value;
    }
    constexpr Field &operator/=(Number other) {
        return *this = value / other.value;
    }
    int64_t checked(const char *name, int64_t most = std::numeric_limits<T>::max()) const {
        return in_range(name, value, 0, most);
    }
};

/* Keeps a parameter out of template deduction, so that a scalar converts to the tensors' type. */
template <class T> using Given = std::enable_if_t<true, T>;

} // namespace AscendC::model

#endif
