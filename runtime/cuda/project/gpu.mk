# The build for GPUs. CUDA, NCCL and cuBLAS may come from a toolkit, from the system's packages, or from NVIDIA's wheels
# on PyPI, which lie side by side under site-packages/nvidia and have no unversioned library names.

WHEELS := $(shell $(PYTHON) -c 'import nvidia; print(*nvidia.__path__)' 2>/dev/null)
NVCC ?= $(firstword $(wildcard $(CUDA_HOME:%=%/bin/nvcc)) $(shell command -v nvcc) \
                    $(wildcard $(WHEELS:%=%/cu*/bin/nvcc) /usr/local/cuda/bin/nvcc))
ifeq ($(NVCC),)
$(error nvcc is not found: set NVCC, or run `pip install nvidia-cuda-nvcc nvidia-cuda-cccl nvidia-nccl-cu13 nvidia-cublas`)
endif
# nvcc looks for its parts beside the name that it is called by, so a link to it must be followed.
override NVCC := $(realpath $(shell command -v $(NVCC)))
# It knows its own home, even if that is behind a wrapper script.
CUDA := $(realpath $(shell $(NVCC) --dryrun -E -x cu /dev/null 2>&1 | sed -n 's/^.. _HERE_=//p' | head -n 1)/..)
ifeq ($(CUDA),)
$(error NVCC does not name a working nvcc)
endif

# $(call home,HEADER,FOLDERS): the first folder that has the header. $(call library,NAME,FOLDER): the path of a library.
home = $(abspath $(patsubst %/include/$1,%,$(firstword $(wildcard $(2:%=%/include/$1)))))
library = $(firstword $(wildcard $(foreach dir,lib lib64 lib/*-linux-gnu,$2/$(dir)/lib$1.so $2/$(dir)/lib$1.so.*)))
NCCL_HOME ?= $(call home,nccl.h,$(CUDA) $(CUDA)/../nccl $(WHEELS:%=%/nccl) $(CONDA_PREFIX) /usr/local /usr)
CUBLAS_HOME ?= $(call home,cublas_v2.h,$(CUDA) $(CUDA)/../cublas $(WHEELS:%=%/cu*) $(CONDA_PREFIX) /usr)
NCCL := $(if $(NCCL_HOME),$(call library,nccl,$(NCCL_HOME)))
CUBLAS := $(if $(CUBLAS_HOME),$(strip $(foreach each,cublas cublasLt,$(call library,$(each),$(CUBLAS_HOME)))))
ifeq ($(NCCL),)
$(error NCCL is not found: set NCCL_HOME, or run `pip install nvidia-nccl-cu13`)
endif
ifeq ($(CUBLAS),)
$(warning cuBLAS is not found, so matrix products will be slow: set CUBLAS_HOME, or run `pip install nvidia-cublas`)
endif

NVCC_ALL := -std=c++17 -arch=$(ARCH) $(NVCCFLAGS) $(MATH_FLAGS) -Xcompiler -fPIC,-fvisibility=hidden,-ffp-contract=off,-Wall \
            $(addprefix -I,$(filter-out /usr/include,$(addsuffix /include,$(NCCL_HOME) $(CUBLAS_HOME))))
LINK := -L$(CUDA)/lib -L$(CUDA)/lib64
link = -L$(dir $1) -l:$(notdir $1) -Xlinker -rpath,$(dir $1)
SOURCES := model.cu $(RUNTIME) $(if $(CUBLAS),runtime/gemm.cc,runtime/gemm_plain.cu)

build/gpu/%.o: % $(HEADERS) $(wildcard driver/*.h) options.mk
	@mkdir -p $(@D)
	$(NVCC) $(NVCC_ALL) $(filter -D%,$(HOST_FLAGS)) -c $< -o $@

build/libmodel.so: $(SOURCES:%=build/gpu/%.o) build/constants.o
	$(NVCC) -arch=$(ARCH) -shared $^ $(LINK) $(foreach each,$(NCCL) $(CUBLAS),$(call link,$(each))) -o $@

build/run: $(DRIVER:%=build/gpu/%.o) build/libmodel.so
	$(NVCC) -arch=$(ARCH) $(filter %.o,$^) $(LINK) -Lbuild -lmodel $(ZLIB) -Xlinker -rpath,'$$ORIGIN' -o $@
