/* Dates and times as people write them: 2020-01-31, 2020/1/31, 31.01.2020, 1/31/20, 31-Jan-20 and
 * January 31, 2020, then perhaps 9:30, T09:30:15.25, 9:30 PM, and a zone, which is taken to UTC. */
#pragma once

#include "formats/csv/cell_format.h"

/* Gives the bits of a date or a timestamp, unless the text does not fit. */
unsigned cell_parse_time(struct byte_span text, struct cell_format format, uint64_t *bits);
/* The same for a time, such as 9:30 PM, or a duration, such as -36:30:00.5. */
unsigned cell_parse_clock(struct byte_span text, struct cell_format format, uint64_t *bits);
