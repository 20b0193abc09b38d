/* How a file is laid out, judged from its first rows: the delimiter, where the table starts, and
 * what quotes mean. A line is left out only with a note, and never if it could be the header or a
 * row. */
#pragma once

#include "formats/csv/scan.h"

struct csv_layout {
    struct csv_dialect dialect;
    int64_t first_line; /* the line of the header or, with no header, of the first row */
    bool has_header;
    /* How many more columns there are than cells in the header: 1 where R leaves its row names
     * without a heading, and -1 where NumPy starts the line with a #. */
    int header_shift;
    bool has_marked_name;    /* NumPy's # is in the header's first cell, and no part of the name */
    bool may_have_row_names; /* every row is a cell wider than the header, which is not shifted */
    /* The file quotes words that need no quotes. Otherwise "12", "NA" and "" are meant as text. */
    bool quotes_all_text;
    bool has_bare_words; /* below the header, some word has no quotes */
    bool has_bare_values;

    bool lists_nulls; /* --null was given, and `nulls` replaces the null words and placeholders */
    bool nulls_look_like_values; /* one of them might, as -999 does */
    struct csv_list nulls;
};

/* `usual` is the delimiter that the format's name suggests. */
gpuc_status csv_layout_detect(const struct reading *reading, char usual, struct csv_layout *layout,
                              struct failure *err);
