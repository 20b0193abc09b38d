/* strftime and strptime: turns a format into the items of kernels/text/settings.h. */
#include <ctype.h>
#include <string.h>

#include "tensor/text/points.h"

/* Each takes TIME_NAME_BYTES. */
static const char NAMES[] = "January   February  March     April     May       June      "
                            "July      August    September October   November  December  "
                            "Sunday    Monday    Tuesday   Wednesday Thursday  Friday    "
                            "Saturday  AM        PM        ";
static const char CONVERSIONS[] = "aAwudbBmyYGHIpMSfgnjUWV", UNPADDED[] = "dmyHIMSj";

struct format_reader {
    struct graph *g;
    bool is_for_parsing;
    VECTOR(int32_t) items;
};

/* What a conversion is short for, or NULL. Times have no zone, and are written as UTC. */
static const char *expansion_of(const struct format_reader *reader, char conversion)
{
    switch (conversion) {
    case 'c':
        return "%Y-%m-%d %H:%M:%S";
    case 'x':
        return "%Y-%m-%d";
    case 'X':
    case 'T':
        return "%H:%M:%S";
    case 'h':
        return "%b";
    case 'z':
        return reader->is_for_parsing ? NULL : "+00";
    case 'Z':
        return reader->is_for_parsing ? NULL : "";
    default:
        return NULL;
    }
}

static bool is_space_item(int32_t item)
{
    return item < 0x80 && isspace(item);
}

/* In parsing, one space takes any run of them, and those at either end are optional. */
static void add_item(struct format_reader *reader, int32_t item)
{
    const int count = reader->items.count;
    if (!reader->is_for_parsing || !is_space_item(item) ||
        (count > 0 && !is_space_item(reader->items.items[count - 1])))
        VECTOR_PUSH(reader->g, reader->items, item);
}

static void read_format(struct format_reader *reader, const char *format)
{
    for (const char *at = format; *at; at++) {
        if (*at != '%' || *++at == '%') {
            add_item(reader, (unsigned char)*at);
            continue;
        }
        const bool is_unpadded = *at == '-';
        at += is_unpadded;
        const char *expansion = is_unpadded ? NULL : expansion_of(reader, *at);
        if (expansion)
            read_format(reader, expansion);
        else if (*at &&
                 (is_unpadded ? !!strchr(UNPADDED, *at) : strchr(CONVERSIONS, *at) || *at == 'z'))
            add_item(reader, *at | ITEM_CONVERTS | (is_unpadded ? ITEM_UNPADDED : 0));
        else
            graph_fail(reader->g, E_INVALID,
                       "the format has %%%s%.*s, which %s does not know; %%%% is a percent sign",
                       is_unpadded ? "-" : "", *at > 0, at,
                       reader->is_for_parsing ? "strptime" : "strftime");
    }
}

static struct node *format_table(struct graph *g, const char *format, bool is_for_parsing)
{
    struct format_reader reader = {g, is_for_parsing};
    read_format(&reader, text_limit_pattern(g, text_constant(format), "a format").constant);
    if (is_for_parsing && reader.items.count > 0 &&
        is_space_item(reader.items.items[reader.items.count - 1]))
        reader.items.count--;
    VECTOR_PUSH(g, reader.items, 0);
    return text_table(g, reader.items.items, reader.items.count);
}

struct tensor text_strftime(struct graph *g, struct tensor x, const char *format)
{
    struct text_function function = {TEXT_STRFTIME, .table = format_table(g, format, false),
                                     .n_texts = 2,
                                     .texts = {text_constant(""), text_constant(NAMES)}};
    text_function_take_time(g, &function, x);
    return text_apply(g, function);
}

struct tensor text_strptime(struct graph *g, struct text_argument x, const char *format, bool safe)
{
    struct text_function function = {TEXT_STRPTIME, .table = format_table(g, format, true),
                                     .n_texts = 2, .texts = {x, text_constant(NAMES)}};
    const char *problem = graph_printf(
        g, "text that is not a time in the format \"%s\"; safe=false makes such text null", format);
    return text_apply_parser(g, function, dtype_of(TYPE_TIMESTAMP), safe ? problem : NULL);
}
