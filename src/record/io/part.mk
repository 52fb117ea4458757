RECORDER += $(BUILD)/record/libtview-io.so

# Bound at load: the loader's resolver takes much of a signal handler's stack.
$(BUILD)/record/libtview-io.so: $(call record_objects,io) $(RECORD_CORE)
	$(RECORD_LINK) -Wl,-z,now -ldl
