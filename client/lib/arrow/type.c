#include "type.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "metadata.h"
#include "proto/codes.h"

#define ARRAY_LEN(array) (sizeof(array) / sizeof((array)[0]))
#define OR_AS_F64 "GPUC_ARROW_DECIMALS_AS_F64 loads decimals as f64, which rounds them"

/* The first row of a type is the one exported. A format that ends in a colon may name a time zone
 * after it, and Arrow's numbers are then UTC. */
static const struct arrow_element elements[] = {
    {"b", GPUC_BOOL, STORED_AS_BITS},
    {"c", GPUC_I8},
    {"s", GPUC_I16},
    {"i", GPUC_I32},
    {"l", GPUC_I64},
    {"C", GPUC_U8},
    {"S", GPUC_U16},
    {"I", GPUC_U32},
    {"L", GPUC_U64},
    {"e", GPUC_F16},
    {"f", GPUC_F32},
    {"g", GPUC_F64},
    {"tdD", GPUC_DATE},
    {"tdm", GPUC_DATE, STORED_IN_FINER_UNITS, .factor = 86400000},
    {"tsu:", GPUC_TIMESTAMP},
    {"tss:", GPUC_TIMESTAMP, STORED_IN_COARSER_UNITS, .factor = 1000000},
    {"tsm:", GPUC_TIMESTAMP, STORED_IN_COARSER_UNITS, .factor = 1000},
    {"tsn:", GPUC_TIMESTAMP, STORED_IN_FINER_UNITS, .factor = 1000},
    {"tDu", GPUC_DURATION},
    {"tDs", GPUC_DURATION, STORED_IN_COARSER_UNITS, .factor = 1000000},
    {"tDm", GPUC_DURATION, STORED_IN_COARSER_UNITS, .factor = 1000},
    {"tDn", GPUC_DURATION, STORED_IN_FINER_UNITS, .factor = 1000},
    {"ttu", GPUC_TIME},
    {"tts", GPUC_TIME, STORED_IN_COARSER_UNITS, 4, 1000000},
    {"ttm", GPUC_TIME, STORED_IN_COARSER_UNITS, 4, 1000},
    {"ttn", GPUC_TIME, STORED_IN_FINER_UNITS, .factor = 1000},
    {"d:", GPUC_DECIMAL},
    {"u", GPUC_STR, STORED_WITH_OFFSETS, 4},
    {"U", GPUC_STR, STORED_WITH_OFFSETS, 8},
    {"vu", GPUC_STR, STORED_AS_VIEWS},
    {"z", GPUC_STR, STORED_WITH_OFFSETS, 4, .is_binary = true},
    {"Z", GPUC_STR, STORED_WITH_OFFSETS, 8, .is_binary = true},
    {"vz", GPUC_STR, STORED_AS_VIEWS, .is_binary = true},
    {"n", GPUC_F64, STORED_NOWHERE}, /* as a CSV column of nothing but nulls */
};

/* What a refusal calls each other type, by the start of its format. */
static const struct {
    const char *prefix, *name;
} foreign[] = {
    {"ti", "interval"},
    {"+l", "dictionary of lists"},
    {"+L", "dictionary of lists"},
    {"+v", "dictionary of lists"},
    {"+s", "struct in a list, dictionary or extension type, or with no field"},
    {"+m", "map"},
    {"+u", "union"},
    {"+r", "run-end encoded"},
    {"+w", "dictionary of lists"},
};

static const struct {
    const char *format;
    struct arrow_list list;
} lists_with_offsets[] = {
    {"+l", {GPUC_I32, false, SIZE_UNSEEN}},
    {"+L", {GPUC_I64, false, SIZE_UNSEEN}},
    {"+vl", {GPUC_I32, true, SIZE_UNSEEN}},
    {"+vL", {GPUC_I64, true, SIZE_UNSEEN}},
};

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static gpuc_status refuse(const char *format, gpuc_error *err)
{
    for (size_t i = 0; i < ARRAY_LEN(foreign); i++)
        if (starts_with(format, foreign[i].prefix))
            return FAIL(err, GPUC_E_TYPE, "gpuc has no type for Arrow's %s", foreign[i].name);
    return FAIL(err, GPUC_E_TYPE, "gpuc has no type for Arrow's format \"%s\"", format);
}

/* Takes `separator` and a 32-bit integer off the front of `text`, if they are there. */
static bool take_number(const char **text, char separator, int64_t *number)
{
    if (**text != separator)
        return false;
    char *end;
    long long found = strtoll(*text + 1, &end, 10);
    if (end == *text + 1 || found < -INT32_MAX || found > INT32_MAX)
        return false;
    *text = end;
    *number = found;
    return true;
}

static gpuc_status parse_decimal(struct arrow_element *element, const char *format,
                                 const gpuc_arrow_options *options, gpuc_error *err)
{
    const char *rest = format + strlen("d");
    int64_t precision, scale, bits = 128;
    if (!take_number(&rest, ':', &precision) || !take_number(&rest, ',', &scale))
        return refuse(format, err);
    take_number(&rest, ',', &bits);
    if (*rest || (bits != 32 && bits != 64 && bits != 128 && bits != 256))
        return refuse(format, err);
    *element = (struct arrow_element){"d:", GPUC_F64, STORED_AS_DECIMAL, (int)bits / 8, scale};
    if (options->flags & GPUC_ARROW_DECIMALS_AS_F64)
        return GPUC_OK;
    if (options->newest_type < GPUC_DECIMAL)
        return FAIL(err, GPUC_E_TYPE, "decimals need a newest_type of GPUC_DECIMAL; " OR_AS_F64);
    struct dtype dtype =
        dtype_from_numbers(TYPE_DECIMAL, (uint64_t)MAX(precision, scale), (uint64_t)scale);
    if (dtype.id == TYPE_NONE)
        return FAIL(err, GPUC_E_TYPE,
                    "gpuc's decimals have up to %d digits and a scale from 0, and this is "
                    "decimal(%" PRId64 ", %" PRId64 "); " OR_AS_F64,
                    DECIMAL_MAX_DIGITS, precision, scale);
    element->type = GPUC_DECIMAL;
    element->storage = bits == 128 ? STORED_AS_IS : STORED_AS_DECIMAL;
    element->precision = dtype.precision;
    element->scale = dtype.scale;
    return GPUC_OK;
}

static gpuc_status parse_fixed_size(struct arrow_element *element, const struct ArrowSchema *schema,
                                    gpuc_error *err)
{
    const char *rest = schema->format + strlen("w");
    int64_t size;
    if (!take_number(&rest, ':', &size) || *rest || size < 1)
        return refuse(schema->format, err);
    bool is_uuid = size == UUID_BYTES && arrow_text_is(arrow_extension_name(schema), "arrow.uuid");
    *element =
        (struct arrow_element){"w:", GPUC_STR, is_uuid ? STORED_AS_UUID : STORED_IN_FIXED_SIZE,
                               (int)size, .is_binary = !is_uuid};
    return GPUC_OK;
}

static gpuc_status parse_element(struct arrow_element *element, const struct ArrowSchema *schema,
                                 const gpuc_arrow_options *options, gpuc_error *err)
{
    const char *format = schema->format;
    REQUIRE(err, format);
    if (starts_with(format, "w:"))
        return parse_fixed_size(element, schema, err);
    if (starts_with(format, "d:"))
        return parse_decimal(element, format, options, err);
    for (size_t i = 0; i < ARRAY_LEN(elements); i++) {
        const char *known = elements[i].format;
        if (strchr(known, ':') ? starts_with(format, known) : strcmp(format, known) == 0) {
            *element = elements[i];
            element->rounds = options->flags & GPUC_ARROW_ROUND_TIMES;
            if (element->type > MAX(options->newest_type, GPUC_STR))
                return FAIL(err, GPUC_E_TYPE, "Arrow's %s needs a newest_type of GPUC_TIME",
                            element->type == GPUC_TIME ? "time of day" : "duration");
            return GPUC_OK;
        }
    }
    return refuse(format, err);
}

/* False if the format is not a list's. The size of a malformed fixed-size list is negative. */
static bool parse_list(struct arrow_list *list, const char *format)
{
    for (size_t i = 0; i < ARRAY_LEN(lists_with_offsets); i++)
        if (strcmp(format, lists_with_offsets[i].format) == 0) {
            *list = lists_with_offsets[i].list;
            return true;
        }
    if (!starts_with(format, "+w"))
        return false;
    const char *rest = format + strlen("+w");
    *list = (struct arrow_list){0};
    if (!take_number(&rest, ':', &list->size) || *rest)
        list->size = -1;
    return true;
}

static gpuc_status add_list(struct arrow_type *type, struct arrow_list list,
                            const struct ArrowSchema *schema, gpuc_error *err)
{
    if (schema->n_children != 1 || (!list.offset_type && list.size < 0))
        return FAIL(err, GPUC_E_INVALID, "the list type \"%s\" is malformed", schema->format);
    if (type->n_lists == GPUC_MAX_RANK - 1)
        return FAIL(err, GPUC_E_SHAPE, "its lists make more than %d axes", GPUC_MAX_RANK);
    type->lists[type->n_lists++] = list;
    if (list.offset_type)
        type->n_measured = type->n_lists;
    return GPUC_OK;
}

gpuc_status arrow_type_parse(struct arrow_type *type, const struct ArrowSchema *schema,
                             const gpuc_arrow_options *options, gpuc_error *err)
{
    *type = (struct arrow_type){0};
    struct arrow_list list;
    for (; schema->format && parse_list(&list, schema->format); schema = schema->children[0])
        TRY(add_list(type, list, schema, err));
    TRY(parse_element(&type->element, schema, options, err));
    if (!schema->dictionary)
        return GPUC_OK;
    type->index_type = type->element.type;
    if (type->index_type < GPUC_I8 || type->index_type > GPUC_U64)
        return FAIL(err, GPUC_E_INVALID, "the indices of a dictionary must be integers");
    if (schema->dictionary->dictionary)
        return FAIL(err, GPUC_E_TYPE, "gpuc has no type for a dictionary of dictionaries");
    return parse_element(&type->element, schema->dictionary, options, err);
}

const char *arrow_format_of(gpuc_type type)
{
    for (size_t i = 0; i < ARRAY_LEN(elements); i++)
        if (elements[i].type == (type == GPUC_BF16 ? GPUC_F32 : type))
            return elements[i].format;
    return NULL;
}

gpuc_status arrow_options_read(gpuc_arrow_options *ours, const gpuc_arrow_options *theirs,
                               gpuc_error *err)
{
    TRY(options_read(ours, sizeof(*ours), theirs, err));
    const uint64_t known = GPUC_ARROW_DECIMALS_AS_F64 | GPUC_ARROW_KEEP_DICTIONARIES |
                           GPUC_ARROW_ROUND_TIMES | GPUC_ARROW_IGNORE_METADATA;
    if (ours->flags & ~known)
        return FAIL(err, GPUC_E_UNSUPPORTED, "a flag is set that this libgpuc does not know");
    if (ours->n_columns)
        REQUIRE(err, ours->columns);
    return GPUC_OK;
}
