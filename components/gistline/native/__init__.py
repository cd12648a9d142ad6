"""Building blocks for numba kernels: compiling, threads, SIMD vectors and a hash table."""
