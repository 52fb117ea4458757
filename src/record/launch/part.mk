RECORDER += $(BUILD)/record/libtview-launch.so

$(BUILD)/record/libtview-launch.so: $(call record_objects,launch)
	@mkdir -p $(@D)
	$(RECORD_LINK) -ldl
