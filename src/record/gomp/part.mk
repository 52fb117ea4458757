# The wrappers pass arguments on as 64-bit words.
ifeq ($(filter openmp,$(WITHOUT))$(shell getconf LONG_BIT),64)
RECORDER += $(BUILD)/record/libtview-gomp.so

# A call that is only passed on must be a jump, since libomp reports its return address.
$(call record_objects,gomp): PART_CFLAGS := -O2

$(BUILD)/record/libtview-gomp.so: $(call record_objects,gomp) $(BUILD)/src/record/openmp/events.o \
	$(RECORD_CORE) src/record/gomp/versions.ld
	$(RECORD_LINK) -ldl
else
UNBUILT_FILES += $(wildcard src/record/gomp/*.c)
endif
