/* What daemon/device/opencl/small_reads.c and tray.cl agree on. */
#ifndef TRAY_H
#define TRAY_H

#define TRAY_PIECES 16

/* Piece i is `size[i]` bytes at `offset[i]` of its buffer, and goes to `place[i]` of the tray. */
struct tray_layout {
    long offset[TRAY_PIECES];
    int place[TRAY_PIECES], size[TRAY_PIECES];
};

#endif
