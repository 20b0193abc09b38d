/* The status codes and element types that daemon and client share. Their numbers travel on the
 * wire and appear in gpuc.h, so they never change; new ones go at the end. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MAX_RANK = 8,
    DECIMAL_MAX_DIGITS = 38,
    DECIMAL_DIGITS_IN_ONE_PLANE = 18,
};

enum status {
    OK = 0,
    E_INVALID = 1,      /* an argument that is wrong in a way no other code names */
    E_SYNTAX = 2,       /* pipeline text that does not parse */
    E_TYPE = 3,         /* an element type or kind of value that an operation does not take */
    E_SHAPE = 4,        /* shapes that do not fit together, or one too large to exist */
    E_RANGE = 5,        /* an index out of range */
    E_VALUE = 6,        /* division by zero, or a cast that would change a value */
    E_NOT_FOUND = 7,    /* no such name, function, column or device */
    E_HANDLE = 8,       /* a handle that is unknown, released or consumed */
    E_MEMORY = 9,       /* out of device or host memory */
    E_LIMIT = 10,       /* past a documented limit */
    E_COMPILE = 11,     /* a kernel that does not build; the message holds its log */
    E_DEVICE = 12,      /* a driver error, or values on different devices */
    E_DEVICE_LOST = 13, /* the device, or the engine that held it, is gone */
    E_UNSUPPORTED = 14, /* something that this build or device cannot do */
    E_PROTOCOL = 15,    /* a malformed frame or message */
    E_NO_DAEMON = 16,   /* no daemon answers, or the connection broke */
    E_TIMEOUT = 17,
    E_CANCELLED = 18,
    E_PERMISSION = 19,
    E_IO = 20,
    E_INTERNAL = 21,
    E_ABORTED = 22,  /* a client cancelled the request by its id */
    E_DEADLINE = 23, /* the request ran out of time */
};

enum type {
    TYPE_NONE = 0,
    TYPE_BOOL = 1, /* one byte, 0 or 1 */
    TYPE_I8 = 2,
    TYPE_I16 = 3,
    TYPE_I32 = 4,
    TYPE_I64 = 5,
    TYPE_U8 = 6,
    TYPE_U16 = 7,
    TYPE_U32 = 8,
    TYPE_U64 = 9,
    TYPE_F16 = 10,
    TYPE_BF16 = 11,
    TYPE_F32 = 12,
    TYPE_F64 = 13,
    TYPE_DATE = 14,      /* i32 days since 1970-01-01 */
    TYPE_TIMESTAMP = 15, /* i64 microseconds since 1970-01-01, in no zone */
    TYPE_STR = 16,       /* i32 codes into a dictionary */
    TYPE_DECIMAL = 17,   /* an integer in one plane or two, to be divided by 10^scale */
    TYPE_DURATION = 18,  /* i64 microseconds */
    TYPE_TIME = 19,      /* i64 microseconds since midnight, up to a whole day */
    TYPE_COUNT,
};

/* A type with its parameters. */
struct dtype {
    enum type id;
    /* A decimal's digits, in all and after the point; 0 for other types. */
    uint8_t precision, scale;
};

/* The name that the pipeline language uses, such as "f32". */
const char *type_name(enum type type);
/* TYPE_NONE if `name` is no type, or one that needs parameters. */
enum type type_from_name(const char *name);
/* For a decimal, that of the widest. */
size_t type_size(enum type type);
/* The plain type that holds a str or a kind of time; any other type itself. */
enum type type_storage(enum type type);

#define DECIMAL_RULE "a decimal has a precision of 1 to 38, and a scale from 0 to its precision"

/* From numbers that a client or a file gave. Its id is TYPE_NONE unless they make a type. */
struct dtype dtype_from_numbers(uint64_t id, uint64_t precision, uint64_t scale);
/* From what dtype_name gives, with any spaces. Its id is TYPE_NONE if `name` is no type. */
struct dtype dtype_from_name(const char *name);
/* Of one element, in all planes. */
size_t dtype_size(struct dtype dtype);

/* "f32" or "decimal(12, 2)", by value: use as dtype_name(...).text within one expression. */
struct dtype_name {
    char text[24];
};

struct dtype_name dtype_name(struct dtype dtype);

/* A wide decimal has its low 64 bits in the first plane, and the rest in the second. */
static inline int dtype_plane_count(struct dtype dtype)
{
    return dtype.precision > DECIMAL_DIGITS_IN_ONE_PLANE ? 2 : 1;
}

static inline bool type_is_signed(enum type type)
{
    return type >= TYPE_I8 && type <= TYPE_I64;
}

static inline bool type_is_unsigned(enum type type)
{
    return type >= TYPE_U8 && type <= TYPE_U64;
}

static inline bool type_is_integer(enum type type)
{
    return type >= TYPE_I8 && type <= TYPE_U64;
}

static inline bool type_is_float(enum type type)
{
    return type >= TYPE_F16 && type <= TYPE_F64;
}

/* Bool, integer or float: the types that devices compute with. */
static inline bool type_is_plain(enum type type)
{
    return type >= TYPE_BOOL && type <= TYPE_F64;
}
