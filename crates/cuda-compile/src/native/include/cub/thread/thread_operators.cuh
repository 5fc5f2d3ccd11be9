// CUB's own header, and then the names that CUB 3 dropped from it.
#pragma once
#pragma GCC system_header
#include_next <cub/thread/thread_operators.cuh>

#include <cuda/functional>

CUB_NAMESPACE_BEGIN

using Sum = ::cuda::std::plus<>;
using Difference = ::cuda::std::minus<>;
using Equality = ::cuda::std::equal_to<>;
using Max = ::cuda::maximum<>;
using Min = ::cuda::minimum<>;

CUB_NAMESPACE_END
