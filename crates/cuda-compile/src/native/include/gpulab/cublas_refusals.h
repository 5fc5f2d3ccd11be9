/* The rest of cuBLAS, for cublas_v2.h. A program that names these builds, and is refused by name
   if it calls one. */

cublasStatus_t gpulab_cublas_refuse(const char* name);

#define GPULAB_REFUSED(name)                                                  \
    static __inline__ cublasStatus_t cublas##name(cublasHandle_t handle, ...) { \
        (void)handle;                                                         \
        return gpulab_cublas_refuse("cublas" #name);                          \
    }
#define GPULAB_COMPLEX(name) GPULAB_REFUSED(C##name) GPULAB_REFUSED(Z##name)
#define GPULAB_BOTH(name) GPULAB_REFUSED(S##name) GPULAB_REFUSED(D##name)
#define GPULAB_ALL(name) GPULAB_BOTH(name) GPULAB_COMPLEX(name)

GPULAB_ALL(copy) GPULAB_ALL(swap) GPULAB_ALL(rot) GPULAB_ALL(rotg) GPULAB_ALL(gbmv) GPULAB_ALL(symv)
GPULAB_ALL(syr) GPULAB_ALL(syr2) GPULAB_ALL(tbmv) GPULAB_ALL(tbsv) GPULAB_ALL(tpmv) GPULAB_ALL(tpsv)
GPULAB_ALL(trmv) GPULAB_ALL(trsv) GPULAB_ALL(symm) GPULAB_ALL(syrk) GPULAB_ALL(syr2k)
GPULAB_ALL(syrkx) GPULAB_ALL(trmm) GPULAB_ALL(trsm) GPULAB_ALL(trsmBatched) GPULAB_ALL(dgmm)
GPULAB_ALL(gemvBatched) GPULAB_ALL(gemvStridedBatched) GPULAB_ALL(getrfBatched)
GPULAB_ALL(getriBatched) GPULAB_ALL(getrsBatched) GPULAB_ALL(geqrfBatched) GPULAB_ALL(gelsBatched)
GPULAB_ALL(matinvBatched) GPULAB_ALL(tpttr) GPULAB_ALL(trttp)

GPULAB_BOTH(asum) GPULAB_BOTH(nrm2) GPULAB_BOTH(rotm) GPULAB_BOTH(rotmg) GPULAB_BOTH(ger)
GPULAB_BOTH(sbmv) GPULAB_BOTH(spmv) GPULAB_BOTH(spr) GPULAB_BOTH(spr2)

GPULAB_COMPLEX(axpy) GPULAB_COMPLEX(scal) GPULAB_COMPLEX(dotc) GPULAB_COMPLEX(dotu)
GPULAB_COMPLEX(gemv) GPULAB_COMPLEX(geam) GPULAB_COMPLEX(gemm) GPULAB_COMPLEX(gemm3m)
GPULAB_COMPLEX(gemmBatched) GPULAB_COMPLEX(gemmStridedBatched) GPULAB_COMPLEX(gerc)
GPULAB_COMPLEX(geru) GPULAB_COMPLEX(hbmv) GPULAB_COMPLEX(hemv) GPULAB_COMPLEX(her)
GPULAB_COMPLEX(her2) GPULAB_COMPLEX(hpmv) GPULAB_COMPLEX(hpr) GPULAB_COMPLEX(hpr2)
GPULAB_COMPLEX(hemm) GPULAB_COMPLEX(herk) GPULAB_COMPLEX(her2k) GPULAB_COMPLEX(herkx)

GPULAB_REFUSED(Isamax) GPULAB_REFUSED(Idamax) GPULAB_REFUSED(Icamax) GPULAB_REFUSED(Izamax)
GPULAB_REFUSED(Isamin) GPULAB_REFUSED(Idamin) GPULAB_REFUSED(Icamin) GPULAB_REFUSED(Izamin)
GPULAB_REFUSED(Scasum) GPULAB_REFUSED(Dzasum) GPULAB_REFUSED(Scnrm2) GPULAB_REFUSED(Dznrm2)
GPULAB_REFUSED(Csscal) GPULAB_REFUSED(Zdscal) GPULAB_REFUSED(AxpyEx) GPULAB_REFUSED(DotEx)
GPULAB_REFUSED(Nrm2Ex) GPULAB_REFUSED(ScalEx) GPULAB_REFUSED(SetAtomicsMode)
GPULAB_REFUSED(GetAtomicsMode) GPULAB_REFUSED(SetWorkspace)
