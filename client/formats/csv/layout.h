/* How a file is laid out, judged from its first rows: the delimiter, where the table starts, and
 * what quotes mean. */
#pragma once

#include "formats/csv/scan.h"

struct csv_layout {
    char delimiter;
    int64_t first_line; /* the line of the header or, with no header, of the first row */
    bool has_header;
    /* The file quotes words that need no quotes. Otherwise "12", "NA" and "" are meant as text. */
    bool quotes_all_text;
};

/* `usual` is the delimiter that the format's name suggests. */
gpuc_status csv_layout_detect(const struct reading *reading, char usual, struct csv_layout *layout,
                              struct failure *err);
