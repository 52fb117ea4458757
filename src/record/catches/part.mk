RECORDER += $(BUILD)/record/libtview-catches.so

$(BUILD)/record/libtview-catches.so: $(call record_objects,catches) $(RECORD_CORE)
	$(RECORD_LINK) -ldl
