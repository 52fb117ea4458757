# make samples   record the archives in sample-traces/ again

SAMPLE_FILES := $(wildcard sample-traces/programs/*.c)
ifeq ($(HAS_OPEN_MPI),)
UNBUILT_FILES += $(SAMPLE_FILES)
endif
$(SAMPLE_FILES:%.c=$(BUILD)/%.o) $(SAMPLE_FILES:%.c=$(BUILD)/%.tidy): \
	PART_CFLAGS := $(OPEN_MPI_CFLAGS) -I src/record -fopenmp

.PHONY: samples
samples: all
	sample-traces/record $(BUILD)/tview sample-traces
