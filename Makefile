# make         build/tview, tview-mpi and the recorder; V=1 prints each command
# make demo    open a sample                  } these two install the Debian
# make test    run the tests                  } packages that are missing
# make install, uninstall, static, dist, deb   see src/build/packages.mk
# make bench   measure against libotf2 (docs/performance.md); bench-large does so on 12 GB
# make fuzz, races   fuzz each parser; look for data races (docs/fuzzing.md)
# make man     write the lists of commands and views into the man page
# make lint    format, clang-tidy, shellcheck, the man page

BUILD ?= build
CFLAGS ?= -O2 -g
FONT ?= $(shell src/build/dependencies font)

# A short line for each file. V=1 prints the commands in its place, and -s prints neither.
IS_TERSE := $(if $(V)$(findstring s,$(firstword -$(MAKEFLAGS))),,yes)
say = $(if $(IS_TERSE),echo '  $(1)  $(2)' &&)
ifeq ($(V),)
.SILENT:
endif

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wvla -Wundef \
	-Wstrict-prototypes -Wmissing-prototypes -Wcast-qual -Wwrite-strings
LIBRARY_CFLAGS := $(shell src/build/dependencies cflags)
LIBRARIES := $(shell src/build/dependencies libs) -lstdc++ -lm
# Without -fno-math-errno, rounding each timestamp would be a call into libm.
ALL_CFLAGS := -std=c11 -D_GNU_SOURCE -pthread -fno-math-errno -iquote src -iquote . \
	$(LIBRARY_CFLAGS) $(WARNINGS) $(CFLAGS)

ROOMS := src/base src/model src/otf2 src/index src/load filters src/report src/analysis src/export \
	src/convert render src/app src/tui src/cli
files_under = $(sort $(shell find $(1) -name '$(2)'))
SOURCES := $(filter-out src/cli/main.c,$(call files_under,$(ROOMS),*.c))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/atlas.o
LIBRARY := $(BUILD)/libtview.a
LINK = $(call say,LD,$@) $(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

.PHONY: all man demo clean libraries-present
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/tview

$(BUILD)/tview: $(BUILD)/src/cli/main.o $(LIBRARY)
	$(LINK)

$(LIBRARY): $(OBJECTS)
	rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/%.o: %.c | libraries-present
	@mkdir -p $(@D)
	$(call say,CC,$<) $(CC) $(ALL_CFLAGS) $(PART_CFLAGS) -MMD -MP -c -o $@ $<

# An index file is read only by the code that would have built the same index.
INDEX_SOURCES := $(call files_under,$(addprefix src/,base model otf2 index load),*.[ch])
INDEX_FORMAT := $(BUILD)/src/load/cache/index_format
$(INDEX_FORMAT).o: $(INDEX_SOURCES)
$(INDEX_FORMAT).o $(INDEX_FORMAT).tidy: PART_CFLAGS = \
	-DINDEX_SOURCES=$(firstword $(shell cat $(INDEX_SOURCES) | cksum))U

libraries-present:
	@FONT='$(FONT)' src/build/dependencies check

# The glyphs are baked into the binary, so that it needs no font where it runs.
$(BUILD)/bake-atlas: src/build/bake_atlas.c render/backends/atlas.h | libraries-present
	@mkdir -p $(@D)
	$(CC) $(filter-out -fsanitize%,$(ALL_CFLAGS)) -o $@ $< $$(pkg-config --libs freetype2)

$(BUILD)/atlas.c: $(BUILD)/bake-atlas $(FONT)
	$< '$(FONT)' > $@

$(BUILD)/atlas.o: $(BUILD)/atlas.c
	$(CC) $(ALL_CFLAGS) -c -o $@ $<

$(BUILD)/manual-commands: $(BUILD)/src/build/manual_commands.o $(LIBRARY)
	$(LINK)

man: $(BUILD)/manual-commands
	$< < man/tview.1 > $(BUILD)/tview.1
	cp $(BUILD)/tview.1 man/tview.1

# A second make, since the flags above were worked out before the packages came.
demo:
	@src/build/dependencies install build
	@$(MAKE) --no-print-directory -j"$$(nproc)" all
	$(BUILD)/tview sample-traces/gpu-jacobi

clean:
	rm -rf $(BUILD)

# WITHOUT='mpi openmp cuda' leaves these out, though their headers are there.
$(if $(filter-out mpi openmp cuda,$(WITHOUT)),$(error WITHOUT takes mpi, openmp and cuda))
ifneq ($(filter mpi,$(WITHOUT)),)
override HAS_OPEN_MPI :=
override HAS_MPICH :=
endif
ifneq ($(filter openmp,$(WITHOUT)),)
override OMPT_HEADER :=
endif
ifneq ($(filter cuda,$(WITHOUT)),)
override HAS_CUPTI :=
endif

include src/record/record.mk
include src/mpi/mpi.mk
include src/build/packages.mk src/build/static/static.mk
include sample-traces/samples.mk
include tests/tests.mk tests/traces/traces.mk tests/bench/bench.mk tests/fuzz/fuzz.mk
-include $(shell find $(BUILD) -type f -name '*.d' 2>/dev/null)
