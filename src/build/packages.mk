# make install, make uninstall   under PREFIX, itself under DESTDIR
# make dist                      build/tview-VERSION.tar.gz, the source
# make deb                       build/tview_VERSION_ARCHITECTURE.deb

PREFIX ?= /usr/local
DEB_MAINTAINER ?= The tview authors
VERSION := $(shell sed -n 's/^.define TVIEW_VERSION "\(.*\)"/\1/p' src/cli/version.h)

COMPLETIONS := $(addprefix $(BUILD)/completions/tview.,bash zsh fish)
INSTALLED := $(BUILD)/tview $(if $(HAS_OPEN_MPI),$(BUILD)/tview-mpi) \
	$(filter $(BUILD)/record/% $(BUILD)/include/%,$(RECORDER)) $(COMPLETIONS)
DISTRIBUTED := Makefile README.md CHANGELOG.md CONTRIBUTING.md LICENSE src render filters tests sample-traces man docs \
	.ci .clang-format .clang-tidy .gitignore

.PHONY: install uninstall dist deb

all: $(COMPLETIONS)

$(BUILD)/completion-table: $(BUILD)/src/build/completions/table.o $(LIBRARY)
	$(LINK)

$(BUILD)/completions/table: $(BUILD)/completion-table
	@mkdir -p $(@D)
	$< > $@

$(COMPLETIONS): $(BUILD)/completions/%: src/build/completions/% $(BUILD)/completions/table
	sed -e '/^@TABLE@$$/{r $(BUILD)/completions/table' -e 'd;}' $< > $@

install: all
	src/build/install-tree add '$(DESTDIR)' '$(PREFIX)' $(VERSION) $(INSTALLED)

uninstall:
	src/build/install-tree remove '$(DESTDIR)' '$(PREFIX)'

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/tview-$(VERSION).tar.gz --transform 's,^,tview-$(VERSION)/,S' --sort=name \
		--owner=0 --group=0 --numeric-owner --mode=u+w,go-w,a+rX --exclude-backups $(DISTRIBUTED)
	@echo $(BUILD)/tview-$(VERSION).tar.gz

deb: all
	src/build/make-deb $(BUILD) "$(DEB_MAINTAINER)" $(VERSION) $(INSTALLED)
