# The build for the CPU. Only model.cu differs between programs: PREBUILT may name an archive of all the rest.

EMULATED := build/emulated$(SANITIZE:%=-%)
EMULATED_FLAGS := $(HOST_FLAGS) -Wno-unknown-pragmas -fno-strict-aliasing -D_GLIBCXX_ASSERTIONS -isystem emulation/include \
                  $(SANITIZE:%=-g -fsanitize=%)
EMULATED_HEADERS := $(HEADERS) $(wildcard driver/*.h emulation/*.h emulation/include/*.h)
EMULATED_SOURCES := $(RUNTIME) runtime/gemm.cc $(DRIVER) $(wildcard emulation/*.cc)
PREBUILT ?= $(EMULATED)/libfixed.a

# Shared variables are thread-local here. All that a file has count against what ptxas allows one kernel.
LIMIT_SHARED_MEMORY := /^\.tbss/ { bytes += $$2 } END { if (bytes > 49152) { \
                       print "error: emulation: " bytes " bytes of shared memory, and a kernel may have 49152"; exit 1 } }

emulated: $(EMULATED)/run

# Only these run for long; the rest is better built quickly.
$(EMULATED)/%.o: LEVEL := -O0
$(EMULATED)/model.cu.o $(EMULATED)/runtime/schedule.cu.o: LEVEL := -O1
$(patsubst %,$(EMULATED)/emulation/%.cc.o,block cublas fiber numbers tensor) $(EMULATED)/driver/zip.cc.o: LEVEL := -O2

$(EMULATED)/%.o: % $(EMULATED_HEADERS)
	@mkdir -p $(@D)
	$(CXX) $(EMULATED_FLAGS) $(LEVEL) -x c++ -c $< -o $@
	$(if $(filter %.cu,$<),@size -A $@ | awk '$(LIMIT_SHARED_MEMORY)' >&2)

$(EMULATED)/libfixed.a: $(EMULATED_SOURCES:%=$(EMULATED)/%.o)
	rm -f $@
	$(AR) rcs $@ $^

$(EMULATED)/run: $(EMULATED)/model.cu.o build/constants.o $(PREBUILT)
	$(CXX) $(EMULATED_FLAGS) $^ $(ZLIB) -o $@
