// Exceptions, templates and a static constructor.
#include <cstdio>
#include <stdexcept>

namespace app {
struct Early {
    __attribute__((noinline)) Early() { std::puts("early"); }
} early;

template <typename T> T twice(T value) { return value + value; }

__attribute__((noinline)) void thrower(int) { throw std::runtime_error("no"); }
struct Owner {
    __attribute__((noinline)) ~Owner() { std::puts("unwound"); }
};

__attribute__((noinline)) void middle() {
    Owner owner;
    thrower(twice(1));
}
__attribute__((noinline)) void recover() { std::puts("caught"); }

inline __attribute__((always_inline)) void inlined() { thrower(0); }
inline __attribute__((always_inline)) void guard() {
    try {
        inlined();
    } catch (...) {
        recover();
    }
}
} // namespace app

int main() {
    for (int i = 0; i < 3; i++) {
        try {
            app::middle();
        } catch (const std::exception &) {
            app::recover();
        }
    }
    app::guard();
}
