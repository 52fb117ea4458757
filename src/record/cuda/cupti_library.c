#include "record/cuda/cupti_library.h"

#include "record/recorder.h"

#include <dlfcn.h>
#include <stdio.h>

struct cupti_functions cupti;

void note_failure(const char *consequence, const char *cause) {
    char text[1024];
    snprintf(text, sizeof text, "%s: %s", consequence, cause ? cause : "unknown error");
    note_loss(text);
}

bool cupti_succeeded(CUptiResult result, const char *consequence) {
    if (result == CUPTI_SUCCESS)
        return true;
    const char *cause = NULL;
    cupti.GetResultString(result, &cause);
    note_failure(consequence, cause);
    return false;
}

#define CUPTI_SYMBOL(name) {"cupti" #name, &cupti.name},

void *load_cupti(void) {
    static const struct {
        const char *name;
        void *member;
    } symbols[] = {CUPTI_FUNCTIONS(CUPTI_SYMBOL)};
    char file[32];
    snprintf(file, sizeof file, "libcupti.so.%d", CUDA_VERSION / 1000);
    void *library = dlopen(file, RTLD_NOW);
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        void *function = library ? dlsym(library, symbols[i].name) : NULL;
        if (!function) {
            note_failure("CUDA is not recorded", dlerror());
            return NULL;
        }
        memcpy(symbols[i].member, &function, sizeof function);
    }
    return library;
}
