// What gpulab puts before a file that clang compiles. `gpulab init` writes the text itself here.
#include "../../crates/cuda-compile/src/clang/shim/language.h"
#include "../../crates/cuda-compile/src/clang/shim/vectors.h"
#include "../../crates/cuda-compile/src/clang/shim/threads.h"
#include "../../crates/cuda-compile/src/clang/shim/intrinsics.h"
#include "../../crates/cuda-compile/src/clang/shim/series.h"
#include "../../crates/cuda-compile/src/clang/shim/maths.h"
#include "../../crates/cuda-compile/src/clang/shim/runtime.h"
#pragma clang force_cuda_host_device begin
#include "../../crates/cuda-compile/src/prelude/standard.h"
#pragma clang force_cuda_host_device end
#include "../../crates/cuda-compile/src/prelude/interpreter.h"
#include "../../crates/cuda-compile/src/prelude/api/calls.h"
#include "../../crates/cuda-compile/src/prelude/api/errors.h"
#include "../../crates/cuda-compile/src/prelude/api/memory.h"
#include "../../crates/cuda-compile/src/prelude/api/streams.h"
#include "../../crates/cuda-compile/src/prelude/api/device.h"
#ifndef GPULAB_FEW_TYPES
#include "../../crates/cuda-compile/src/prelude/api/attributes.h"
#include "../../crates/cuda-compile/src/prelude/api/volumes.h"
#include "../../crates/cuda-compile/src/prelude/api/textures.h"
#endif
#include "../../crates/cuda-compile/src/prelude/overloads.h"
#include "../../crates/cuda-compile/src/prelude/host_library.h"
