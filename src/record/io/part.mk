RECORDER += $(BUILD)/record/libtview-io.so

# A call that is passed on must be a jump, which leaves its arguments and its result untouched.
$(call record_objects,io): PART_CFLAGS := -O2

# Bound at load: the loader's resolver takes much of a signal handler's stack.
$(BUILD)/record/libtview-io.so: $(call record_objects,io) $(RECORD_CORE)
	$(RECORD_LINK) -Wl,-z,now -ldl
