/* Joins chunks of text, which may end anywhere, into whole rows for a scan. */
#pragma once

#include "formats/csv/scan.h"

/* Starts zeroed, but for `scan` and the splitter's first two fields. */
struct csv_feeder {
    struct csv_scan *scan;
    struct csv_splitter splitter;
    struct byte_buffer pending; /* text that is not yet split; padded */
    size_t unfinished_size; /* how much of it the splitter has seen without finding a row's end */
};

/* Keeps text, which need not be padded, to be split with what follows it. */
gpuc_status csv_feeder_hold(struct csv_feeder *feeder, struct byte_span text, struct failure *err);
/* `chunk` is padded. */
gpuc_status csv_feed(struct csv_feeder *feeder, struct byte_span chunk, struct failure *err);
/* The text has ended. Its last line need not have a line end. */
gpuc_status csv_feed_end(struct csv_feeder *feeder, struct failure *err);
/* The text has broken off, with the failure that `err` holds. The rows above it come first. */
gpuc_status csv_feed_failure(struct csv_feeder *feeder, gpuc_status status, struct failure *err);
/* Puts the line before the message of any of their failures. */
void csv_feeder_cite_line(const struct csv_feeder *feeder, struct failure *err);
void csv_feeder_fini(struct csv_feeder *feeder);
