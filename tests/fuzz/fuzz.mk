# make fuzz [FUZZ_TARGETS='events logs'] [FUZZ_SECONDS=600]: see docs/fuzzing.md.
FUZZ_BUILD := $(BUILD)/fuzz
# clang's check of pointers also objects to NULL + 0, the end of every empty array; gcc's does not.
# Tracing comparisons would be slow, and the mutators know the formats.
FUZZ_FLAGS := -O1 -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize=pointer-overflow \
	-fno-sanitize-recover=all -fno-sanitize-coverage=trace-cmp,stack-depth
FUZZ_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/fuzz/*.c) tests/support/writers/forgery.c)
FUZZ_WRAPPED := output_open text_file_read elf_file_open
FUZZ_SECONDS ?= 600

.PHONY: fuzz fuzzer

fuzzer:
	@$(MAKE) --no-print-directory BUILD=$(FUZZ_BUILD) CC=clang CFLAGS='$(FUZZ_FLAGS)' \
		$(FUZZ_BUILD)/fuzzer

fuzz: fuzzer all
	@BUILD=$(BUILD) tests/fuzz/run $(FUZZ_SECONDS) $(FUZZ_TARGETS)

$(BUILD)/fuzzer: $(FUZZ_OBJECTS) $(LIBRARY)
	$(LINK) -fsanitize=fuzzer $(FUZZ_WRAPPED:%=-Wl,--wrap=%)
