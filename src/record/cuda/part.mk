CUDA_HOME ?= $(or $(patsubst %/bin/nvcc,%,$(realpath $(shell command -v nvcc))),/usr/local/cuda)
CUPTI_HOME := $(patsubst %/include/cupti.h,%,$(firstword $(wildcard \
	$(CUDA_HOME)/include/cupti.h $(CUDA_HOME)/extras/CUPTI/include/cupti.h)))
CUDA_CFLAGS := $(addprefix -isystem ,$(filter-out /usr/include,$(CUPTI_HOME)/include $(CUDA_HOME)/include))
CUDA_FILES := $(wildcard src/record/cuda/*.c tests/programs/cupti_*.c)
# Older headers lack some of what is used.
HAS_CUPTI := $(if $(CUPTI_HOME),$(shell echo 'CUpti_ActivityKernel9 kernel;' | \
	$(CC) $(CUDA_CFLAGS) -include cupti.h -fsyntax-only -xc - 2>/dev/null && echo yes))

ifeq ($(HAS_CUPTI),yes)
RECORDER += $(BUILD)/record/libtview-cuda.so $(BUILD)/record/libtview-cupti.so $(BUILD)/cuda-flags
$(CUDA_FILES:%.c=$(BUILD)/%.o) $(CUDA_FILES:%.c=$(BUILD)/%.tidy): PART_CFLAGS := $(CUDA_CFLAGS)

# The run path is for its dlopen of libcupti, and yields to LD_LIBRARY_PATH.
$(BUILD)/record/libtview-cuda.so: $(call record_objects,cuda) $(BUILD)/record/libtview-cupti.so $(RECORD_CORE)
	$(RECORD_LINK) -ldl -Wl,-z,nodelete,--enable-new-dtags,-rpath,$(CUPTI_HOME)/lib64:$(CUPTI_HOME)/lib

$(BUILD)/record/libtview-cupti.so: $(call record_objects,cupti) $(RECORD_CORE)
	$(RECORD_LINK) -ldl

# For the test, which compiles programs of its own against the same headers.
$(BUILD)/cuda-flags: $(BUILD)/record/libtview-cuda.so
	echo '$(CUDA_CFLAGS)' > $@
else
UNBUILT_FILES += $(CUDA_FILES)
RECORDER_LEFT_OUT += CUDA and OpenACC (no CUPTI of CUDA 12 or later; set CUDA_HOME)
endif
