/* NVTX moved to a folder of its own, and needs no library now. */
#include <nvtx3/nvToolsExt.h>
