/* cuBLAS's first interface, whose calls take no handle, is not offered. Its types are. */
#include "cublas_v2.h"
