RECORDER += $(RECORD_CORE)

$(RECORD_CORE): $(call record_objects,core)
	@mkdir -p $(@D)
	$(RECORD_LINK) -ldl -Wl,-z,nodelete
