#include "odd_csv.h"

#include <stdlib.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

enum {
    MOST_COLUMNS = 4,
    MOST_ODD_CELLS = 4
};

/* What fills a column. A # is a digit, and a @ a capital letter. */
static const char *const usual_cells[] = {
    "",
    "1##",
    "1##",
    "1#.5",
    "1.##",
    "\"1#\"",
    "true",
    "@@",
    "w####",
    "2020-01-1#",
    "0#/11/2020",
    "\"1,###\"",
    "\"10.1##.1##.1##\"",
    "10.1##.1##.1##",
    "3.1#",
    "\"a\n@,b\"",
    "\"@\"\"\n\"",
    "2020-01-1# 10:00",
};

static const char *const odd_cells[] = {
    "",
    "NA",
    "NULL",
    "n/a",
    "?",
    "-",
    "nan",
    "NaN",
    "INF",
    "1.5",
    "-3",
    "+44",
    "+4930123456",
    "007",
    "word",
    "\"NA\"",
    "\"\"",
    "1E3",
    "18446744073709551615",
    "31/01/2020",
    "01/31/2020",
    "2020-01-01 09:30+01:00",
    "\"2,5\"",
    "5\" nail",
    "\"x\ny\"",
    "\xC3\xA9",
    "\xE9",
    "3.9",
    "1.2.3",
    "900.900.900",
    "Total",
    "0.1234567890123456789",
};

static const char *const odd_rows[] = {"\n", ",,,\n", "\"a\"b\n", "1,2,3,4,5,6\n", "\"open\n"};

struct odd_column {
    const char *usual, *odd[MOST_ODD_CELLS];
    int rarity; /* about one cell in so many is odd */
};

static int draw(unsigned *state, int count)
{
    return rand_r(state) % count;
}

static void write_cell(FILE *file, unsigned *state, const struct odd_column *column)
{
    const char *cell =
        draw(state, column->rarity) ? column->usual : column->odd[draw(state, MOST_ODD_CELLS)];
    for (; *cell; cell++)
        fputc(*cell == '#'   ? '0' + draw(state, 10)
              : *cell == '@' ? 'A' + draw(state, 26)
                             : *cell,
              file);
}

void odd_csv_write(FILE *file, unsigned seed)
{
    unsigned state = seed * 2654435761U;
    int n_columns = 1 + draw(&state, MOST_COLUMNS), n_rows = 1500 + draw(&state, 3000);
    const char *line_end = (const char *[]){"\n", "\n", "\r\n", ",\n", "\r"}[draw(&state, 5)];
    struct odd_column columns[MOST_COLUMNS];
    for (int i = 0; i < n_columns; i++) {
        columns[i].usual = usual_cells[draw(&state, COUNT(usual_cells))];
        columns[i].rarity = draw(&state, 4) ? n_rows / 2 : 100;
        for (int k = 0; k < MOST_ODD_CELLS; k++)
            columns[i].odd[k] = odd_cells[draw(&state, k % 2 ? COUNT(odd_cells) : 8)];
        fprintf(file, "%c%s", 'a' + i, i + 1 < n_columns ? "," : line_end);
    }
    for (int row = 0; row < n_rows; row++) {
        if (draw(&state, 4 * n_rows) == 0)
            fputs(odd_rows[draw(&state, COUNT(odd_rows))], file);
        for (int i = 0; i < n_columns; i++) {
            write_cell(file, &state, &columns[i]);
            fputs(i + 1 < n_columns ? "," : line_end, file);
        }
    }
    if (draw(&state, 4) == 0)
        fprintf(file, "%.*s", 4 + n_columns, "Total,,,");
}
