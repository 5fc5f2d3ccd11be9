# Each GPULAB_ variable is set by driver.rs.
TOP                = $(GPULAB_HOME)
CICC_PATH          = $(GPULAB_STEPS)
NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice
PATH              += $(GPULAB_STEPS):$(GPULAB_TOOLKIT)/bin:
INCLUDES          += "-I$(GPULAB_INCLUDE)" $(_SPACE_)
SYSTEM_INCLUDES   += "-isystem" "$(GPULAB_INCLUDE)/cccl" "-isystem" "$(GPULAB_CURAND)" $(_SPACE_)
LIBRARIES         =+ $(_SPACE_) "-L$(TOP)/lib64/stubs" "-L$(TOP)/lib64"
