# Debian keeps the header among clang's own, which must not hide gcc's: hence -idirafter.
OMPT_HEADER ?= $(firstword $(wildcard /usr/include/omp-tools.h /usr/local/include/omp-tools.h \
	/usr/lib/llvm-*/lib/clang/*/include/omp-tools.h /usr/lib*/clang/*/include/omp-tools.h))
OPENMP_FILES := $(filter-out %/events.c,$(wildcard src/record/openmp/*.c))
OPENMP_PROGRAMS := $(wildcard tests/programs/openmp*.c) sample-traces/programs/omp-tasks.c

ifneq ($(OMPT_HEADER),)
RECORDER += $(BUILD)/record/libtview-openmp.so
$(OPENMP_FILES:%.c=$(BUILD)/%.o) $(OPENMP_FILES:%.c=$(BUILD)/%.tidy): \
	PART_CFLAGS := -idirafter $(dir $(OMPT_HEADER))
$(OPENMP_PROGRAMS:%.c=$(BUILD)/%.o) $(OPENMP_PROGRAMS:%.c=$(BUILD)/%.tidy): \
	PART_CFLAGS := -fopenmp -iquote src/record

$(BUILD)/record/libtview-openmp.so: $(call record_objects,openmp) $(RECORD_CORE)
	$(RECORD_LINK) -ldl
else
UNBUILT_FILES += $(OPENMP_FILES) $(OPENMP_PROGRAMS)
RECORDER_LEFT_OUT += OpenMP on libomp (no omp-tools.h; Debian: libomp-dev, or set OMPT_HEADER)
endif
