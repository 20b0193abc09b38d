/* The "generated.h" of a program while it is being written: constants, then the files of kernels/
 * that generated code calls, then generated types and functions (body.h). The rest of a program is
 * a top-level file of kernels/, which includes this one.
 *
 * Nothing written may depend on a size, an offset or a scalar's value, or on a stride beyond its
 * class: those are not in the program's key (generator.h). */
#pragma once

#include "device/opencl/codegen/tuning.h"

struct source {
    const struct step *step;
    const struct opencl_facts *facts;
    struct tuning tuning;
    const char *top_file;
    struct text constants, includes, text; /* the parts of "generated.h", in order */
};

/* A few words of source, by value: use as snippet(...).text within one expression. */
struct snippet {
    char text[192];
};

struct snippet snippet(const char *format, ...) PRINTF_LIKE(1, 2);

/* The type that holds `width` values while they are computed: bool is uchar (0 or 1), and f16 and
 * bf16 are float. A width is 1, 2, 4, 8 or 16. */
struct snippet variable_type(enum type type, int width);
size_t variable_size(enum type type);
/* The plain type whose variable_type holds `type` in memory: u16 for f16 and bf16. */
enum type memory_type(enum type type);
enum type signed_type(size_t size_bytes);
enum type unsigned_type(size_t size_bytes);

/* Names the program's top-level file, which every program must have. */
void source_set_program(struct source *source, const char *top_file);
/* Appends the whole program to `out`, and frees the source. */
void source_finish(struct source *source, struct text *out);

/* Appends a line. */
void source_line(struct source *source, const char *format, ...) PRINTF_LIKE(2, 3);
/* Defines a constant for the whole program, ahead of every include. */
void source_define(struct source *source, const char *name, int value);

/* Each includes a file of kernels/ that generated code calls, once and ahead of all functions: a
 * plain file; a template with the parameter T; or a template for a vector, whose parameters are T,
 * ELEMENT, WIDTH and T_BYTES. */
void source_need(struct source *source, const char *file);
void source_need_typed(struct source *source, const char *file, const char *type);
void source_need_vector(struct source *source, const char *file, enum type type, int width);

/* The compute capability that inline PTX may assume; 0 where there may be none. */
int source_ptx_capability(const struct source *source);
/* Whether inline PTX that needs this compute capability may be used. */
bool source_has_ptx(const struct source *source, int compute_capability);

/* "scalar" for 1 and "vector" for more: the prefix of functions that a program has for both. */
const char *width_name(int width);
