# make             build/libmodel.so, whose interface is model.h, and the driver build/run
# make emulated    build/emulated/run: the same sources on the CPU, with no CUDA installed
# make clean
#
# ARCH=sm_80       the GPU to compile for; newer ones run its PTX
# NVCC=..., NCCL_HOME=..., CUBLAS_HOME=...    where they are not found by themselves
# SANITIZE=address|thread                     for `emulated`, which is then in build/emulated-address...

include options.mk
# Your own settings and rules, which waferc never writes.
-include local.mk

ARCH ?= sm_90
PYTHON ?= python3
NVCCFLAGS ?= -O3 -lineinfo

HEADERS := model.h collectives.h $(wildcard runtime/*.h runtime/*.cuh)
RUNTIME := $(addprefix runtime/,api.cc collectives.cc ragged.cc rank.cu schedule.cu skew.cc slices.cc)
DRIVER := $(wildcard driver/*.cc)
HOST_FLAGS := -std=c++17 -pthread -Wall -Wextra -ffp-contract=off
ZLIB := $(shell $(CXX) -E -include zlib.h -x c++ /dev/null >/dev/null 2>&1 && echo -lz)
HOST_FLAGS += $(if $(ZLIB),-DWITH_ZLIB)

.PHONY: all emulated clean
.DELETE_ON_ERROR:
.DEFAULT_GOAL := all
all: build/libmodel.so build/run

clean:
	rm -rf build

build/constants.o: runtime/constants.S constants.bin
	@mkdir -p $(@D)
	$(CXX) -c $< -o $@

ifneq ($(filter all build/run build/libmodel.so build/gpu/%,$(or $(MAKECMDGOALS),all)),)
include gpu.mk
endif
include emulation/emulation.mk
