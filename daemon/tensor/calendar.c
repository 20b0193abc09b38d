/* The strict reader of ISO 8601 dates and times, for written strings. It is the one that devices
 * use for arrays, and depends on no locale and no time zone. */
#include "tensor/calendar.h"

#include "kernels/text/iso_time.h"

static bool parse_as(enum text_time kind, const char *text, size_t length, int64_t *microseconds)
{
    const struct str whole = {(const uchar *)text, (int)length, (int)length};
    return length <= TEXT_MAX_BYTES && parse_time(whole, (int)kind, microseconds);
}

bool calendar_parse(const char *text, size_t length, int64_t *microseconds)
{
    return parse_as(TEXT_TIMESTAMP, text, length, microseconds);
}

bool calendar_parse_clock(const char *text, size_t length, int64_t *microseconds)
{
    return parse_as(TEXT_DURATION, text, length, microseconds);
}
