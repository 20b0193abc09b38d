#include "request/recording/fingerprint.h"

#include <string.h>

enum {
    MAX_WORDS = 1 << 17,
    MOST_WORDS_OF_ARRAY =
        3 + MAX_RANK + (MAX_PLANES + 1) * (5 + MAX_RANK) + DICTIONARY_PARTS * (5 + 1),
};

/* Tracing sees all of these, so a new field needs a place in the fingerprint, and in a
 * recorded_array. */
_Static_assert(sizeof(struct array) == 16 + sizeof(struct shape) +
                                           (MAX_PLANES + 1) * sizeof(struct view) + sizeof(void *),
               "each field is described");
_Static_assert(sizeof(struct number) == 16, "each field is described");

/* Where the next `count` words, or fewer, may be written. NULL if they are too many. */
static uint64_t *reserve(struct fingerprint *print, size_t count)
{
    struct graph *g = print->g;
    size_t needed = (size_t)print->words.count + count;
    g->is_recorded &= needed <= MAX_WORDS;
    if (!g->is_recorded)
        return NULL;
    if (needed > (size_t)print->words.capacity) {
        print->words.capacity = (int)MAX(2 * needed, print->n_expected_words);
        uint64_t *larger = GRAPH_NEW(g, uint64_t, print->words.capacity);
        if (print->words.count)
            memcpy(larger, print->words.items, (size_t)print->words.count * sizeof(*larger));
        print->words.items = larger;
    }
    return print->words.items + print->words.count;
}

struct fingerprint fingerprint_start(struct graph *g, size_t n_values)
{
    enum {
        USUAL_WORDS_OF_VALUE = 13 /* a named matrix */
    };
    return (struct fingerprint){
        g, MIN(MOST_WORDS_OF_ARRAY + (1 + n_values) * USUAL_WORDS_OF_VALUE, MAX_WORDS)};
}

void fingerprint_add_word(struct fingerprint *print, uint64_t word)
{
    if (reserve(print, 1))
        print->words.items[print->words.count++] = word;
}

void fingerprint_add_bytes(struct fingerprint *print, const void *bytes, size_t size_bytes)
{
    size_t count = 1 + (size_bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    uint64_t *words = reserve(print, count);
    if (!words)
        return;
    words[0] = size_bytes + 1;
    if (size_bytes)
        memcpy(words + 1, bytes, size_bytes);
    print->words.count += (int)count;
}

void fingerprint_add_text(struct fingerprint *print, const char *text)
{
    if (text)
        fingerprint_add_bytes(print, text, strlen(text));
    else
        fingerprint_add_word(print, 0);
}

static int slot_of(struct fingerprint *print, struct buffer *buffer)
{
    union node_word *slot = node_table_add(print->g, &print->slots, buffer->id);
    if (print->slots.count > (uint32_t)print->buffers.count)
        slot->index = VECTOR_PUSH(print->g, print->buffers, buffer);
    return slot->index;
}

/* A buffer's size matters only if it has room, which an append would use. */
static uint64_t *put_view(struct fingerprint *print, uint64_t *word, const struct view *view,
                          int rank)
{
    struct buffer *buffer = view->buffer;
    bool has_room = buffer->used_bytes < buffer->capacity_bytes;
    *word++ = (uint64_t)slot_of(print, buffer) << 1 | has_room;
    *word++ = (uintptr_t)buffer->device;
    if (has_room) {
        *word++ = buffer->used_bytes;
        *word++ = buffer->capacity_bytes;
    }
    *word++ = (uint64_t)view->layout.offset;
    for (int axis = 0; axis < rank; axis++)
        *word++ = (uint64_t)view->layout.strides[axis];
    return word;
}

/* Its id stands for its entries, but what is known of them may grow. */
static uint64_t *put_dictionary(struct fingerprint *print, uint64_t *word,
                                const struct dictionary *dictionary)
{
    node_table_add(print->g, &print->dictionaries, dictionary->id);
    *word++ = dictionary->id << 1 | (dictionary->parts[DICTIONARY_RANKS].buffer != NULL);
    for (int part = 0; part < DICTIONARY_PARTS; part++)
        if (dictionary->parts[part].buffer)
            word = put_view(print, word, &dictionary->parts[part], 1);
    return word;
}

static uint64_t dtype_word(struct dtype dtype)
{
    return (uint64_t)dtype.id << 16 | (uint64_t)dtype.precision << 8 | dtype.scale;
}

void fingerprint_add_dtype(struct fingerprint *print, struct dtype dtype)
{
    fingerprint_add_word(print, dtype_word(dtype));
}

void fingerprint_add_array(struct fingerprint *print, const struct array *array)
{
    uint64_t *word = reserve(print, MOST_WORDS_OF_ARRAY);
    if (!word)
        return;
    int rank = array->shape.rank;
    *word++ = dtype_word(array->dtype) << 16 | (uint64_t)rank << 8 |
              (array->valid.buffer != NULL) << 1 | (array->dictionary != NULL);
    if (array->dictionary)
        word = put_dictionary(print, word, array->dictionary);
    if (array->dtype.id == TYPE_DECIMAL)
        *word++ = array->magnitude;
    for (int axis = 0; axis < rank; axis++)
        *word++ = (uint64_t)array->shape.dims[axis];
    for (int plane = 0; plane < dtype_plane_count(array->dtype); plane++)
        word = put_view(print, word, &array->planes[plane], rank);
    if (array->valid.buffer)
        word = put_view(print, word, &array->valid, rank);
    print->words.count = (int)(word - print->words.items);
}

/* An integer counts as a u64 only where an i64 cannot hold it. */
static int add_number(struct fingerprint *print, enum type type, union scalar value)
{
    if (type == TYPE_U64 && value.i >= 0)
        type = TYPE_I64;
    if (type == TYPE_BOOL)
        value.i = value.i != 0;
    fingerprint_add_word(print, type);
    return free_number_add(print->g, &(struct free_number){FREE_INPUT, type, .value = value});
}

int fingerprint_add_value(struct fingerprint *print, struct value *value)
{
    enum {
        NO_VALUE,
        ITSELF,
        NUMBER,
        ARRAYS
    };
    if (!value) {
        fingerprint_add_word(print, NO_VALUE);
        return 0;
    }
    enum type type = value->array.dtype.id;
    if (value->unloaded || value_array_count(value) == 0) {
        fingerprint_add_word(print, value->id << 2 | ITSELF);
        return 0;
    }
    if (value->model) /* its weights follow, as they need slots */
        fingerprint_add_word(print, value->id << 2 | ITSELF);
    if (value->number.known && type != TYPE_STR) {
        fingerprint_add_word(print, NUMBER);
        bool is_own = type == TYPE_BOOL || type == TYPE_U64 || type == TYPE_F64;
        return add_number(print, is_own ? type : TYPE_I64, value->number.value);
    }
    fingerprint_add_word(print, (uint64_t)value->n_columns << 4 | value->number.known << 3 |
                                    value->number.is_list << 2 | ARRAYS);
    for (int i = 0; i < value_array_count(value) && print->g->is_recorded; i++) {
        graph_spend(print->g, 1);
        if (value->kind == VALUE_TABLE)
            fingerprint_add_text(print, value->columns[i].name);
        fingerprint_add_array(print, value_array_at(value, i));
    }
    return 0;
}

int fingerprint_add_argument(struct fingerprint *print, const struct argument *argument)
{
    fingerprint_add_text(print, argument->name);
    fingerprint_add_word(print, argument->kind);
    switch (argument->kind) {
    case ARGUMENT_VALUE:
        return fingerprint_add_value(print, argument->value);
    case ARGUMENT_BOOL:
        return add_number(print, TYPE_BOOL, argument->scalar);
    case ARGUMENT_INTEGER:
        return add_number(print, TYPE_I64, argument->scalar);
    case ARGUMENT_UNSIGNED:
        return add_number(print, TYPE_U64, argument->scalar);
    case ARGUMENT_FLOAT:
        return add_number(print, TYPE_F64, argument->scalar);
    case ARGUMENT_STRING:
        fingerprint_add_text(print, argument->text);
        break;
    case ARGUMENT_INTEGERS:
        fingerprint_add_bytes(print, argument->integers,
                              (size_t)argument->n_integers * sizeof(int64_t));
        break;
    case ARGUMENT_REALS:
        fingerprint_add_bytes(print, argument->reals, (size_t)argument->n_reals * sizeof(double));
        break;
    case ARGUMENT_NULL:
        break;
    }
    return 0;
}
