/* Copies small pieces of several buffers into one, so that one transfer fetches them all. Each
 * work-group takes a piece. OpenCL has no array of buffers, so each is an argument.
 *
 * This program is the same on every device, and has no "generated.h". */
#include "transfer/gather_reads.h"

#define SOURCE(i) global const uchar *from##i
#define FOUR(each, a, b, c, d) each(a), each(b), each(c), each(d)
#define SIXTEEN(each)                                                         \
    FOUR(each, 0, 1, 2, 3), FOUR(each, 4, 5, 6, 7), FOUR(each, 8, 9, 10, 11), \
        FOUR(each, 12, 13, 14, 15)
#define NAME(i) from##i

kernel void gather_reads(global uchar *gathered, struct gather_layout layout, SIXTEEN(SOURCE))
{
    global const uchar *sources[GATHER_PIECES] = {SIXTEEN(NAME)};
    int piece = get_group_id(0);
    global const uchar *from = sources[piece] + layout.offset[piece];
    global uchar *to = gathered + layout.place[piece];
    for (int at = get_local_id(0); at < layout.size[piece]; at += get_local_size(0))
        to[at] = from[at];
}
