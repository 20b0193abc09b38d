/* What STEP_SCREEN shares with its kernels. This file is both C and OpenCL C. */
#ifndef MATMUL_SCREEN_H
#define MATMUL_SCREEN_H

enum {
    SCREEN_CHUNK = 32 /* the neighbouring columns that have one maximum */
};

#endif
