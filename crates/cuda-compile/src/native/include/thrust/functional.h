// Thrust's own header, and then what Thrust 3 dropped from it.
#pragma once
#pragma GCC system_header
#include_next <thrust/functional.h>

THRUST_NAMESPACE_BEGIN

template <class Argument, class Result>
struct unary_function {
    using argument_type = Argument;
    using result_type = Result;
};

template <class First, class Second, class Result>
struct binary_function {
    using first_argument_type = First;
    using second_argument_type = Second;
    using result_type = Result;
};

template <class T = void>
struct identity : unary_function<T, T> {
    __host__ __device__ const T& operator()(const T& value) const { return value; }
};

template <>
struct identity<void> : ::cuda::std::identity {};

THRUST_NAMESPACE_END
