/* The OpenCL C of a step's program, while it is being written: hand-written files of kernels/ with
 * generated functions (body.h) between them.
 *
 * Every source starts with kernels/common/, which explains what a kernel may use. Nothing written
 * may depend on a size, an offset or a scalar's value, or on a stride beyond its class: those are
 * not in the program's key (generator.h). */
#pragma once

#include "device/opencl/codegen/tuning.h"

struct source {
    const struct step *step;
    const struct opencl_facts *facts;
    struct tuning tuning;
    struct text head; /* what source_need has brought in, which goes before `text` */
    struct text text;
};

/* A few words of source, by value: use as phrase(...).text within one expression. */
struct phrase {
    char text[160];
};

struct phrase phrase(const char *format, ...) PRINTF_LIKE(1, 2);

/* The type that holds `width` values while they are computed: bool is uchar (0 or 1), and f16 and
 * bf16 are float. A width is 1, 2, 4, 8 or 16. */
struct phrase value_type(enum type type, int width);
size_t value_size(enum type type);
/* The plain type whose value_type holds `type` in memory: u16 for f16 and bf16. */
enum type memory_type(enum type type);
enum type signed_type(size_t size_bytes);
enum type unsigned_type(size_t size_bytes);

/* Appends a line. */
void source_line(struct source *source, const char *format, ...) PRINTF_LIKE(2, 3);
void source_define(struct source *source, const char *name, int value);
/* Appends a file of kernels/. */
void source_include(struct source *source, const char *file);
/* Appends a file that is written for any type T, and names its functions TYPED(name), which gives
 * `type`_name. */
void source_include_typed(struct source *source, const char *file, const char *type);
/* As source_include_typed, but once only and ahead of the function being written. The file may also
 * use ELEMENT, the type of one lane, T_BYTES, and VEC(t), the vector of t with T's lanes. */
void source_need(struct source *source, const char *file, enum type type, int width);

/* Whether inline PTX that needs this compute capability may be used. */
bool source_has_ptx(const struct source *source, int compute_capability);

/* "narrow" for 1 and "wide" for more: the prefix of functions that a program has for both. */
const char *width_name(int width);
/* Appends a file that is written for any WIDTH, and names its functions SIZED(name), which gives
 * narrow_name or wide_name. It may also use VEC(t). */
void source_include_sized(struct source *source, const char *file, int width);
