# tview-mpi, where the recorder's search has found Open MPI.
MPI_LIBRARIES := $(shell pkg-config --libs ompi-c 2>/dev/null || mpicc --showme:link 2>/dev/null)
TVIEW_MPI_FILES := $(wildcard src/mpi/*.c)

ifneq ($(HAS_OPEN_MPI),)
all: $(BUILD)/tview-mpi
else
UNBUILT_FILES += $(TVIEW_MPI_FILES)
endif

$(TVIEW_MPI_FILES:%.c=$(BUILD)/%.o) $(TVIEW_MPI_FILES:%.c=$(BUILD)/%.tidy): PART_CFLAGS := $(OPEN_MPI_CFLAGS)

$(BUILD)/tview-mpi: $(TVIEW_MPI_FILES:%.c=$(BUILD)/%.o) $(LIBRARY)
	$(LINK) $(MPI_LIBRARIES)
