/* What daemon/device/opencl/small_reads.c and gather_reads.cl agree on. */
#ifndef TRANSFER_GATHER_READS_H
#define TRANSFER_GATHER_READS_H

#define GATHER_PIECES 16

/* Piece i is `size[i]` bytes at `offset[i]` of its buffer, and goes to `place[i]` of the copy. */
struct gather_layout {
    long offset[GATHER_PIECES];
    int place[GATHER_PIECES], size[GATHER_PIECES];
};

#endif
