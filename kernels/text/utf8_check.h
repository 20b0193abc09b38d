/* Whether a string is UTF-8, as the Unicode Standard's table 3-7 defines it. */
#ifndef TEXT_UTF8_CHECK_H
#define TEXT_UTF8_CHECK_H

#include "kernels/text/point.h"

/* The length of the well-formed character that starts at `at`, or 0 if none does. */
INLINE int well_formed_length(struct str s, int at)
{
    const uint word = (uint)str_word(s, at), lead = word & 0xff, second = word >> 8 & 0xff;
    if (lead < 0x80)
        return 1;
    const uint lowest = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    const uint highest = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    if (lead < 0xc2 || lead > 0xf4 || second < lowest || second > highest)
        return 0;
    if (lead < 0xe0)
        return 2;
    if (lead < 0xf0)
        return (word & 0xc00000) == 0x800000 ? 3 : 0;
    return (word & 0xc0c00000) == 0x80800000 ? 4 : 0;
}

/* Well-formed characters cannot overlap, so they cover the string if their lengths add up to its.
 */
INLINE void run_is_utf8(struct text_point *p)
{
    const struct str s = p->texts[0];
    const struct range share = lanes_share(p->lanes, 0, s.length);
    long covered = 0;
    for (int at = share.from; at < share.to; at += 8) {
        const int count = int_min(8, share.to - at);
        if ((str_word(s, at) & 0x8080808080808080UL) == 0)
            covered += count;
        else
            for (int i = 0; i < count; i++)
                covered += well_formed_length(s, at + i);
    }
    p->results[0] = lanes_scan(p->lanes, covered).total == s.length;
}

#endif
