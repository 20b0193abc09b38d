/* As in simdjson, the structural characters (here the delimiter, quotes and line ends) are found 64
 * bytes at a time, and the splitter visits only those, so a cell's length decides no branch. */
#include "formats/csv/split.h"

#include <stdlib.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "formats/csv/cell.h"

enum {
    QUOTE = '"',
    BLOCK_BYTES = 64,
    MIN_BATCH_CELLS = 1 << 15
};

_Static_assert((int)BLOCK_BYTES <= CSV_PADDING_BYTES, "a block may pass the text's end");

enum split_result {
    SPLIT_OK,
    SPLIT_NEEDS_TEXT,  /* the text ends inside the row */
    SPLIT_NEEDS_CELLS, /* the splitter's buffer of cells is full */
    SPLIT_MALFORMED
};

struct split_cursor {
    const char *at; /* the start of the next cell */
    const char *end;
    const char *block;
    uint64_t structurals; /* a bit for each structural character of `block` not yet visited */
    char delimiter;
    int64_t line;
    struct csv_cell *cell, *cells_end; /* the free part of the splitter's cells */
    char *unescaped;                   /* the free part of its unescaped text */
};

static inline uint64_t find_structurals(const char *block, const char *end, char delimiter)
{
    uint64_t found = 0;
#ifdef __SSE2__
#pragma GCC unroll 4
    for (int i = 0; i < BLOCK_BYTES; i += 16) {
        __v16qi bytes = (__v16qi)_mm_loadu_si128((const __m128i *)(block + i));
        __m128i matches = (__m128i)((bytes == delimiter) | (bytes == (char)QUOTE) |
                                    (bytes == '\n') | (bytes == '\r'));
        found |= (uint64_t)_mm_movemask_epi8(matches) << i;
    }
#else
    for (int i = 0; i < BLOCK_BYTES; i++) {
        char byte = block[i];
        found |= (uint64_t)((byte == delimiter) | (byte == QUOTE) | (byte == '\n') | (byte == '\r'))
                 << i;
    }
#endif
    return end - block < BLOCK_BYTES ? found & ((UINT64_C(1) << (end - block)) - 1) : found;
}

/* Gives false at the end of the text. */
static inline bool next_structural(struct split_cursor *cursor, const char **found)
{
    while (cursor->structurals == 0) {
        if (cursor->end - cursor->block <= BLOCK_BYTES)
            return false;
        cursor->block += BLOCK_BYTES;
        cursor->structurals = find_structurals(cursor->block, cursor->end, cursor->delimiter);
    }
    *found = cursor->block + (unsigned)__builtin_ctzll(cursor->structurals);
    cursor->structurals &= cursor->structurals - 1;
    return true;
}

static inline struct byte_span span_between(const char *start, const char *end)
{
    return (struct byte_span){start, (size_t)(end - start)};
}

static inline const char *skip_blanks(const char *at, const char *end, char delimiter)
{
    while (at < end && (*at == ' ' || *at == '\t') && *at != delimiter)
        at++;
    return at;
}

bool csv_is_blank(struct byte_span text, char delimiter)
{
    return skip_blanks(text.bytes, text.bytes + text.size, delimiter) == text.bytes + text.size;
}

/* The LF that completes a CR just before `at`, or NULL. Blanks may lie between the two. */
static inline const char *find_lf_of_crlf(const char *at, const char *end, char delimiter)
{
    if (at < end && *at == '\n')
        return at;
    at = skip_blanks(at, end, delimiter);
    return at < end && *at == '\n' ? at : NULL;
}

/* Copies the inside of a quoted cell, with each pair of quotes made one. */
static inline struct byte_span unescape(struct split_cursor *cursor, struct byte_span text)
{
    char *start = cursor->unescaped, *out = start;
    for (size_t i = 0; i < text.size; i += 1 + (text.bytes[i] == QUOTE))
        *out++ = text.bytes[i];
    cursor->unescaped = out;
    return span_between(start, out);
}

/* `*stop` is the opening quote, and becomes the delimiter or line end after the cell. */
static inline enum split_result take_quoted(struct split_cursor *cursor, const char **stop)
{
    const char *first = *stop + 1, *quote;
    bool has_escapes = false;
    for (;;) {
        if (!next_structural(cursor, &quote))
            return SPLIT_NEEDS_TEXT;
        if (*quote != QUOTE) {
            cursor->line += *quote == '\n';
            continue;
        }
        if (!next_structural(cursor, stop))
            return csv_is_blank(span_between(quote + 1, cursor->end), cursor->delimiter)
                       ? SPLIT_NEEDS_TEXT
                       : SPLIT_MALFORMED;
        if (**stop != QUOTE)
            break;
        if (*stop != quote + 1)
            return SPLIT_MALFORMED;
        has_escapes = true;
    }
    if (*stop != quote + 1 && !csv_is_blank(span_between(quote + 1, *stop), cursor->delimiter))
        return SPLIT_MALFORMED;
    struct byte_span text = span_between(first, quote);
    *cursor->cell++ = (struct csv_cell){has_escapes ? unescape(cursor, text) : text, true};
    return SPLIT_OK;
}

/* Sets `*stop` to the delimiter or line end after the cell. */
static inline enum split_result take_cell(struct split_cursor *cursor, const char **stop)
{
    if (cursor->cell == cursor->cells_end)
        return SPLIT_NEEDS_CELLS;
    if (!next_structural(cursor, stop))
        return SPLIT_NEEDS_TEXT;
    if (**stop == QUOTE) {
        if (*stop == cursor->at || csv_is_blank(span_between(cursor->at, *stop), cursor->delimiter))
            return take_quoted(cursor, stop);
        while (**stop == QUOTE)
            if (!next_structural(cursor, stop))
                return SPLIT_NEEDS_TEXT;
    }
    *cursor->cell++ = (struct csv_cell){cell_trim(span_between(cursor->at, *stop)), false};
    return SPLIT_OK;
}

static inline enum split_result take_row(struct split_cursor *cursor, struct csv_row *row)
{
    *row = (struct csv_row){.line = cursor->line, .cells = cursor->cell};
    const char *stop;
    do {
        enum split_result result = take_cell(cursor, &stop);
        if (result != SPLIT_OK)
            return result;
        cursor->at = stop + 1;
    } while (*stop == cursor->delimiter);
    if (*stop == '\r' && find_lf_of_crlf(cursor->at, cursor->end, cursor->delimiter))
        next_structural(cursor, &stop);
    cursor->at = stop + 1;
    cursor->line++;
    row->n_cells = (size_t)(cursor->cell - row->cells);
    if (row->n_cells == 1 && row->cells->text.size == 0 && !row->cells->quoted)
        row->n_cells = 0;
    return SPLIT_OK;
}

/* Gives why the batch ended. Everything is inlined so that the cursor stays in registers. */
__attribute__((flatten, noinline)) static enum split_result
take_batch(struct csv_splitter *splitter, struct byte_span *text)
{
    const char *end = text->bytes + text->size;
    struct csv_cell *cells = (struct csv_cell *)splitter->cells.data;
    struct split_cursor cursor = {
        .at = text->bytes,
        .end = end,
        .block = text->bytes,
        .structurals = find_structurals(text->bytes, end, splitter->delimiter),
        .delimiter = splitter->delimiter,
        .line = splitter->line,
        .cell = cells,
        .cells_end = cells + splitter->cells.capacity / sizeof(*cells),
        .unescaped = splitter->unescaped.data,
    };
    for (; splitter->n_rows < CSV_BATCH_ROWS; splitter->n_rows++) {
        enum split_result result = take_row(&cursor, &splitter->rows[splitter->n_rows]);
        if (result != SPLIT_OK)
            return result;
        splitter->line = cursor.line;
        *text = span_between(cursor.at, cursor.end);
    }
    return SPLIT_OK;
}

gpuc_status csv_split(struct csv_splitter *splitter, struct byte_span *text, struct failure *err)
{
    const char *end = text->bytes + text->size;
    const char *lf =
        splitter->after_cr ? find_lf_of_crlf(text->bytes, end, splitter->delimiter) : NULL;
    if (lf) {
        splitter->after_cr = false;
        *text = span_between(lf + 1, end);
    }
    splitter->n_rows = 0;
    if (!buffer_reserve(&splitter->unescaped, text->size + CSV_PADDING_BYTES))
        return FAIL_MEMORY(err);
    enum split_result result = SPLIT_NEEDS_CELLS;
    for (size_t size = MIN_BATCH_CELLS * sizeof(struct csv_cell);
         result == SPLIT_NEEDS_CELLS && splitter->n_rows == 0;
         size = 2 * splitter->cells.capacity) {
        if (!buffer_reserve(&splitter->cells, size))
            return FAIL_MEMORY(err);
        result = take_batch(splitter, text);
    }
    if (splitter->n_rows > 0)
        splitter->after_cr = text->bytes[-1] == '\r';
    else if (result == SPLIT_MALFORMED)
        return FAIL(err, GPUC_E_SYNTAX,
                    "text follows a closing quote; inside quotes, write \" as \"\"");
    return GPUC_OK;
}

void csv_splitter_fini(struct csv_splitter *splitter)
{
    free(splitter->cells.data);
    free(splitter->unescaped.data);
}
