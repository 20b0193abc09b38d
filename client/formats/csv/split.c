/* As in simdjson, the structural characters (here the delimiter, quotes and line ends) are found 64
 * bytes at a time, and the splitter visits only those, so a cell's length decides no branch. */
#include "formats/csv/split.h"

#include <stdlib.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "formats/csv/cell.h"

enum {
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
    struct csv_dialect dialect;
    bool saw_escape; /* in this cell */
    int64_t line;
    struct csv_cell *cell, *cells_end; /* the free part of the splitter's cells */
    char *unescaped;                   /* the free part of its unescaped text */
};

static inline bool is_quote(struct csv_dialect dialect, char byte)
{
    return dialect.quote && byte == dialect.quote;
}

static inline bool is_escape(struct csv_dialect dialect, char byte)
{
    return dialect.escape && byte == dialect.escape;
}

static inline bool is_structural(struct csv_dialect dialect, char byte)
{
    return byte == dialect.delimiter || byte == '\n' || byte == '\r' || is_quote(dialect, byte) ||
           is_escape(dialect, byte);
}

static inline uint64_t find_structurals(const char *block, const char *end,
                                        struct csv_dialect dialect)
{
    uint64_t found = 0;
#ifdef __SSE2__
    char quote = (char)(dialect.quote ? dialect.quote : '\n');
    char escape = (char)(dialect.escape ? dialect.escape : '\n');
#pragma GCC unroll 4
    for (int i = 0; i < BLOCK_BYTES; i += 16) {
        __v16qi bytes = (__v16qi)_mm_loadu_si128((const __m128i *)(block + i));
        __m128i matches = (__m128i)((bytes == dialect.delimiter) | (bytes == quote) |
                                    (bytes == escape) | (bytes == '\n') | (bytes == '\r'));
        found |= (uint64_t)_mm_movemask_epi8(matches) << i;
    }
#else
    for (int i = 0; i < BLOCK_BYTES; i++)
        found |= (uint64_t)is_structural(dialect, block[i]) << i;
#endif
    return end - block < BLOCK_BYTES ? found & ((UINT64_C(1) << (end - block)) - 1) : found;
}

/* Gives false at the end of the text. */
static inline bool next_marked(struct split_cursor *cursor, const char **found)
{
    while (cursor->structurals == 0) {
        if (cursor->end - cursor->block <= BLOCK_BYTES)
            return false;
        cursor->block += BLOCK_BYTES;
        cursor->structurals = find_structurals(cursor->block, cursor->end, cursor->dialect);
    }
    *found = cursor->block + (unsigned)__builtin_ctzll(cursor->structurals);
    cursor->structurals &= cursor->structurals - 1;
    return true;
}

/* The same, but passes over escapes and what they escape. */
static inline bool next_structural(struct split_cursor *cursor, const char **found)
{
    while (next_marked(cursor, found)) {
        if (!is_escape(cursor->dialect, **found))
            return true;
        cursor->saw_escape = true;
        if (is_structural(cursor->dialect, (*found)[1]) && next_marked(cursor, found))
            cursor->line += **found == '\n';
    }
    return false;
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

/* Copies a cell without its escapes. Inside quotes, the first of a pair of quotes is one too. */
static inline struct byte_span unescape(struct split_cursor *cursor, struct byte_span text,
                                        bool quoted)
{
    struct csv_dialect dialect = cursor->dialect;
    char *start = cursor->unescaped, *out = start;
    for (size_t i = 0; i < text.size; i++) {
        i += (quoted && text.bytes[i] == dialect.quote) ||
             (is_escape(dialect, text.bytes[i]) && i + 1 < text.size &&
              is_structural(dialect, text.bytes[i + 1]));
        *out++ = text.bytes[i];
    }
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
        if (*quote != cursor->dialect.quote) {
            cursor->line += *quote == '\n';
            continue;
        }
        if (!next_structural(cursor, stop))
            return csv_is_blank(span_between(quote + 1, cursor->end), cursor->dialect.delimiter)
                       ? SPLIT_NEEDS_TEXT
                       : SPLIT_MALFORMED;
        if (**stop != cursor->dialect.quote)
            break;
        if (*stop != quote + 1)
            return SPLIT_MALFORMED;
        has_escapes = true;
    }
    if (*stop != quote + 1 &&
        !csv_is_blank(span_between(quote + 1, *stop), cursor->dialect.delimiter))
        return SPLIT_MALFORMED;
    struct byte_span text = span_between(first, quote);
    if (has_escapes || (cursor->dialect.escape && cursor->saw_escape))
        text = unescape(cursor, text, true);
    *cursor->cell++ = (struct csv_cell){text, true};
    return SPLIT_OK;
}

/* Sets `*stop` to the delimiter or line end after the cell. */
static inline enum split_result take_cell(struct split_cursor *cursor, const char **stop)
{
    if (cursor->cell == cursor->cells_end)
        return SPLIT_NEEDS_CELLS;
    cursor->saw_escape = false;
    if (!next_structural(cursor, stop))
        return SPLIT_NEEDS_TEXT;
    if (is_quote(cursor->dialect, **stop)) {
        if (*stop == cursor->at ||
            csv_is_blank(span_between(cursor->at, *stop), cursor->dialect.delimiter))
            return take_quoted(cursor, stop);
        while (is_quote(cursor->dialect, **stop))
            if (!next_structural(cursor, stop))
                return SPLIT_NEEDS_TEXT;
    }
    struct byte_span text = span_between(cursor->at, *stop);
    if (cursor->dialect.escape && cursor->saw_escape)
        text = unescape(cursor, text, false);
    text = cell_trim(text);
    if (!cursor->dialect.merges || text.size > 0)
        *cursor->cell++ = (struct csv_cell){text, false};
    return SPLIT_OK;
}

static inline enum split_result take_row(struct split_cursor *cursor, struct csv_row *row)
{
    row->line = cursor->line;
    row->cells = cursor->cell;
    const char *stop;
    do {
        enum split_result result = take_cell(cursor, &stop);
        if (result != SPLIT_OK)
            return result;
        cursor->at = stop + 1;
    } while (*stop == cursor->dialect.delimiter);
    if (*stop == '\r' && find_lf_of_crlf(cursor->at, cursor->end, cursor->dialect.delimiter))
        next_structural(cursor, &stop);
    cursor->at = stop + 1;
    row->last_line = cursor->line++;
    row->n_cells = (size_t)(cursor->cell - row->cells);
    if (row->n_cells == 1 && row->cells->text.size == 0 && !row->cells->quoted)
        row->n_cells = 0;
    return SPLIT_OK;
}

/* Gives why the batch ended. */
static inline enum split_result take_batch(struct csv_splitter *splitter, struct byte_span *text,
                                           struct csv_dialect dialect)
{
    const char *end = text->bytes + text->size;
    struct csv_cell *cells = (struct csv_cell *)splitter->cells.data;
    struct split_cursor cursor = {
        .at = text->bytes,
        .end = end,
        .block = text->bytes,
        .structurals = find_structurals(text->bytes, end, dialect),
        .dialect = dialect,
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

/* Everything is inlined in these two, so that the cursor stays in registers, and so that the usual
 * dialect pays nothing for the others. */
__attribute__((flatten, noinline)) static enum split_result
take_usual_batch(struct csv_splitter *splitter, struct byte_span *text)
{
    return take_batch(splitter, text, (struct csv_dialect){splitter->dialect.delimiter, '"'});
}

__attribute__((flatten, noinline)) static enum split_result
take_any_batch(struct csv_splitter *splitter, struct byte_span *text)
{
    return take_batch(splitter, text, splitter->dialect);
}

gpuc_status csv_split(struct csv_splitter *splitter, struct byte_span *text, struct failure *err)
{
    struct csv_dialect dialect = splitter->dialect;
    bool is_usual = dialect.quote == '"' && !dialect.escape && !dialect.merges;
    const char *end = text->bytes + text->size;
    const char *lf =
        splitter->after_cr ? find_lf_of_crlf(text->bytes, end, dialect.delimiter) : NULL;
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
        result = (is_usual ? take_usual_batch : take_any_batch)(splitter, text);
    }
    if (splitter->n_rows > 0)
        splitter->after_cr = text->bytes[-1] == '\r';
    else if (result == SPLIT_MALFORMED)
        return FAIL(err, GPUC_E_SYNTAX,
                    "text follows a closing quote; pass --quote none if quotes are plain text, or "
                    "--escape '\\' if a backslash comes before those that are");
    return GPUC_OK;
}

void csv_splitter_fini(struct csv_splitter *splitter)
{
    free(splitter->cells.data);
    free(splitter->unescaped.data);
}
