// The maths that a card gets from NVIDIA's libdevice, worked out in double precision.
//
// Each function reduces its argument to a short range, and sums a series there. `maths.h` gives
// them their public names.

namespace gpulab {

constexpr double INFINITE = __builtin_inf(), NOT_A_NUMBER = __builtin_nan("");
constexpr double PI = 3.141592653589793, ROOT_PI = 1.772453850905516;
constexpr double LOG2_E = 1.4426950408889634, LOG10_E = 0.4342944819032518;
// Each `_REST` is what the constant before it loses by being a double.
constexpr double LN2 = 0.6931471805599453, LN2_REST = 2.3190468138462996e-17;
constexpr double HALF_PI = 1.5707963267948966, HALF_PI_REST = 6.123233995736766e-17;

GPULAB_ROUTINE bool is_finite(double x) { return __builtin_fabs(x) < INFINITE; }

// Exponents and remainders

GPULAB_ROUTINE double ldexp(double x, int exponent) {
    exponent = exponent < -2200 ? -2200 : exponent > 2200 ? 2200 : exponent;
    // In three steps, as one power of two cannot span the whole range.
    for (int steps = 3; steps > 0; steps--) {
        const int step = exponent / steps;
        x *= __longlong_as_double((1023LL + step) << 52);
        exponent -= step;
    }
    return x;
}

GPULAB_ROUTINE double frexp(double x, int* exponent) {
    *exponent = 0;
    if (x == 0 || !is_finite(x)) return x;
    const bool is_tiny = __builtin_fabs(x) < 0x1p-1000;
    const long long bits = __double_as_longlong(is_tiny ? x * 0x1p100 : x);
    *exponent = (bits >> 52 & 2047) - 1022 - (is_tiny ? 100 : 0);
    return __longlong_as_double((bits & ~(2047LL << 52)) | 1022LL << 52);
}

// Long division, in which every subtraction is exact.
GPULAB_ROUTINE double fmod(double x, double y) {
    if (!is_finite(x) || y == 0 || y != y) return NOT_A_NUMBER;
    double rest = __builtin_fabs(x);
    const double divisor = __builtin_fabs(y);
    while (rest >= divisor) {
        int high, low;
        const bool fits = frexp(rest, &high) >= frexp(divisor, &low);
        rest -= ldexp(divisor, high - low - !fits);
    }
    return __builtin_copysign(rest, x);
}

// Exponentials and logarithms

// e^x - 1, for |x| up to a half.
GPULAB_ROUTINE double small_expm1(double x) {
    double sum = 0;
    for (int n = 16; n > 1; n--) sum = x / n * (1 + sum);
    return __builtin_fma(x, sum, x);
}

GPULAB_ROUTINE double exp(double x) {
    if (__builtin_fabs(x) > 800) return x > 0 ? INFINITE : 0;
    const double twos = __builtin_rint(x * LOG2_E);
    const double rest = __builtin_fma(-twos, LN2, x) - twos * LN2_REST;
    return ldexp(1 + small_expm1(rest), __double2int_rn(twos));
}

GPULAB_ROUTINE double exp2(double x) {
    if (__builtin_fabs(x) > 1100) return x > 0 ? INFINITE : 0;
    return ldexp(1 + small_expm1((x - __builtin_rint(x)) * LN2), __double2int_rn(x));
}

GPULAB_ROUTINE double expm1(double x) { return __builtin_fabs(x) < 0.5 ? small_expm1(x) : exp(x) - 1; }

// x + sign x^3 / 3 + x^5 / 5 + ..., for |x| up to a fifth: atanh with a sign of 1, atan with -1.
GPULAB_ROUTINE double odd_series(double x, double sign) {
    double sum = 0;
    for (int n = 25; n > 1; n -= 2) sum = sign * x * x * (1.0 / n + sum);
    return __builtin_fma(x, sum, x);
}

// Splits x into 2^twos and a number near 1, and gives that number's natural logarithm.
GPULAB_ROUTINE double split_log(double x, int* twos) {
    double near_one = frexp(x, twos);
    if (x <= 0 || !is_finite(x)) return x == 0 ? -INFINITE : x < 0 ? NOT_A_NUMBER : x;
    if (near_one < 0.7071) near_one *= 2, --*twos;
    return 2 * odd_series((near_one - 1) / (near_one + 1), 1);
}

GPULAB_ROUTINE double log(double x) {
    int twos;
    const double rest = split_log(x, &twos);
    return __builtin_fma(twos, LN2, rest + twos * LN2_REST);
}

GPULAB_ROUTINE double log2(double x) {
    int twos;
    const double rest = split_log(x, &twos);
    return twos + rest * LOG2_E;
}

// The second factor undoes the rounding of 1 + x.
GPULAB_ROUTINE double log1p(double x) {
    const double sum = 1 + x;
    return sum == 1 || x == INFINITE ? x : log(sum) * (x / (sum - 1));
}

// Small whole powers are multiplied out, so that `(int)pow(2, n)` is exact.
GPULAB_ROUTINE double pow(double x, double y) {
    const bool is_whole = __builtin_rint(y) == y;
    if (is_whole && y >= 0 && y <= 64) {
        double product = 1;
        for (int n = y; n > 0; n /= 2, x *= x) product *= n % 2 ? x : 1;
        return product;
    }
    if (x < 0 && is_finite(x) && !is_whole) return NOT_A_NUMBER;
    const double size = __builtin_fabs(x) == 1 ? 1 : exp2(y * log2(__builtin_fabs(x)));
    const bool is_odd = is_whole && __builtin_rint(y / 2) != y / 2;
    return is_odd ? __builtin_copysign(size, x) : size;
}

GPULAB_ROUTINE double exp10(double x) { return pow(10, x); }

GPULAB_ROUTINE double log10(double x) {
    const double result = log(x) * LOG10_E, whole = __builtin_rint(result);
    return whole > 0 && exp10(whole) == x ? whole : result;
}

GPULAB_ROUTINE double rsqrt(double x) { return 1 / __builtin_sqrt(x); }

GPULAB_ROUTINE double cbrt(double x) {
    if (x == 0 || !is_finite(x)) return x;
    const double guess = __builtin_copysign(exp2(log2(__builtin_fabs(x)) / 3), x);
    return guess + (x / (guess * guess) - guess) / 3;
}

GPULAB_ROUTINE double hypot(double x, double y) {
    const double larger = __builtin_fmax(__builtin_fabs(x), __builtin_fabs(y));
    if (larger == INFINITE) return larger;
    const double scale = larger > 0x1p500 ? 0x1p-600 : larger < 0x1p-500 ? 0x1p600 : 1;
    x *= scale, y *= scale;
    return __builtin_sqrt(x * x + y * y) / scale;
}

// Trigonometry

// The sine of `angle`, at most an eighth of a turn, plus a whole number of quarter turns.
GPULAB_ROUTINE double turned_sine(double angle, double quarters) {
    const int quadrant = __double2ll_rn(quarters) & 3, is_cosine = quadrant & 1;
    double sum = 1;
    for (int n = 19 - is_cosine; n > 1; n -= 2) sum = 1 - angle * angle / (n * (n - 1)) * sum;
    if (!is_cosine) sum *= angle;
    return quadrant & 2 ? -sum : sum;
}

// Beyond about 10^15, whole turns are taken off with a rounded pi, and the result means little.
GPULAB_ROUTINE double shifted_sine(double x, int shift) {
    if (__builtin_fabs(x) > 0x1p50) x = fmod(x, 2 * PI);
    const double quarters = __builtin_rint(x / HALF_PI);
    if (quarters != 0) x = __builtin_fma(-quarters, HALF_PI, x) - quarters * HALF_PI_REST;
    return turned_sine(x, quarters + shift);
}

GPULAB_ROUTINE double shifted_sinpi(double x, int shift) {
    x = fmod(x, 2);
    const double quarters = __builtin_rint(2 * x);
    return turned_sine((x - quarters / 2) * PI, quarters + shift);
}

GPULAB_ROUTINE double sin(double x) { return shifted_sine(x, 0); }
GPULAB_ROUTINE double cos(double x) { return shifted_sine(x, 1); }
GPULAB_ROUTINE double tan(double x) { return sin(x) / cos(x); }
GPULAB_ROUTINE double sinpi(double x) { return shifted_sinpi(x, 0); }
GPULAB_ROUTINE double cospi(double x) { return shifted_sinpi(x, 1); }

GPULAB_ROUTINE double atan(double x) {
    const bool is_steep = __builtin_fabs(x) > 1;
    double slope = is_steep ? 1 / x : x, factor = 1;
    // Each round halves the angle.
    for (; __builtin_fabs(slope) > 0.2; factor *= 2) slope /= 1 + __builtin_sqrt(1 + slope * slope);
    const double angle = factor * odd_series(slope, -1);
    return is_steep ? __builtin_copysign(HALF_PI, x) - angle : angle;
}

GPULAB_ROUTINE double atan2(double y, double x) {
    if (x != x || y != y) return NOT_A_NUMBER;
    const double rise = __builtin_fabs(y), run = __builtin_fabs(x);
    const double angle = rise == 0 ? 0 : atan(rise == run ? 1 : rise / run);
    return __builtin_copysign(__builtin_signbit(x) ? PI - angle : angle, y);
}

GPULAB_ROUTINE double asin(double x) { return atan2(x, __builtin_sqrt((1 - x) * (1 + x))); }
GPULAB_ROUTINE double acos(double x) { return atan2(__builtin_sqrt((1 - x) * (1 + x)), x); }

// Hyperbolic functions

GPULAB_ROUTINE double sinh(double x) { return (expm1(x) - expm1(-x)) / 2; }
GPULAB_ROUTINE double cosh(double x) { return (exp(x) + exp(-x)) / 2; }

GPULAB_ROUTINE double tanh(double x) {
    const double less_one = expm1(-2 * __builtin_fabs(x));
    return __builtin_copysign(less_one / (less_one + 2), x);
}

GPULAB_ROUTINE double asinh(double x) {
    const double size = __builtin_fabs(x);
    if (size > 0x1p30) return __builtin_copysign(log(size) + LN2, x);
    return __builtin_copysign(log1p(size + x * x / (1 + hypot(1, x))), x);
}

GPULAB_ROUTINE double acosh(double x) {
    return x < 1 ? NOT_A_NUMBER : asinh(__builtin_sqrt(x - 1) * __builtin_sqrt(x + 1));
}

GPULAB_ROUTINE double atanh(double x) { return (log1p(x) - log1p(-x)) / 2; }

// The error function: a series up to 2, and a continued fraction for its complement from there

GPULAB_ROUTINE double small_erf(double x) {
    double sum = 1;
    for (int n = 71; n > 1; n -= 2) sum = 1 + 2 * x * x / n * sum;
    return 2 / ROOT_PI * x * exp(-x * x) * sum;
}

GPULAB_ROUTINE double large_erfc(double x) {
    double fraction = x;
    for (int n = 60; n > 0; n--) fraction = x + 0.5 * n / fraction;
    return exp(-x * x) / (ROOT_PI * fraction);
}

GPULAB_ROUTINE double erf(double x) {
    const double size = __builtin_fabs(x);
    return size < 2 ? small_erf(x) : __builtin_copysign(1 - large_erfc(size), x);
}

GPULAB_ROUTINE double erfc(double x) { return x < 2 ? 1 - erf(x) : large_erfc(x); }
GPULAB_ROUTINE double normcdf(double x) { return erfc(-x * 0.7071067811865476) / 2; }

GPULAB_ROUTINE double fdim(double x, double y) { return x <= y ? 0 : x - y; }

}  // namespace gpulab
