/* Copies small pieces of several buffers into one, so that one transfer fetches them all. Each
 * work-group takes a piece. OpenCL has no array of buffers, so each is an argument.
 *
 * This program is the same on every device, and has no "generated.h". */
#include "transfer/gather_reads.h"

#if GATHER_PIECES != 16
#error "gather_reads() has a parameter for each piece"
#endif

typedef global const uchar *source_t;

kernel void gather_reads(global uchar *gathered, struct gather_layout layout, source_t from0,
                         source_t from1, source_t from2, source_t from3, source_t from4,
                         source_t from5, source_t from6, source_t from7, source_t from8,
                         source_t from9, source_t from10, source_t from11, source_t from12,
                         source_t from13, source_t from14, source_t from15)
{
    source_t sources[GATHER_PIECES] = {from0,  from1,  from2,  from3, from4,  from5,
                                       from6,  from7,  from8,  from9, from10, from11,
                                       from12, from13, from14, from15};
    int piece = get_group_id(0);
    source_t from = sources[piece] + layout.offset[piece];
    global uchar *to = gathered + layout.place[piece];
    for (int at = get_local_id(0); at < layout.size[piece]; at += get_local_size(0))
        to[at] = from[at];
}
