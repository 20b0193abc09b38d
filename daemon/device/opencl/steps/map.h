/* What the three methods of a map share. One program has the kernels of all that its code allows,
 * and each launch takes the one that suits its sizes and alignment. */
#pragma once

#include "device/opencl/codegen/body.h"
#include "device/opencl/codegen/vectors.h"

enum {
    NO_AXIS = -1,
};

struct map_method {
    uint64_t dense; /* a bit for each access that goes through the space in memory's order */
    int width;      /* of the vectors of every method */
    int sweep_width;
    int vector_batch, scalar_batch;
    int flat_batch;  /* 0 for no flat kernel */
    int turned_axis; /* that the transposed inputs run along; NO_AXIS for no tiles */
    int turned_end;  /* only instructions before this one go through the tile */
    int tile_vectors, least_height;
    int channels; /* the length of a line, for the kernel of that name; else 0 */
};

/* Values that are loaded by the function `type`_load and handed, as a struct, to `type`_finish,
 * which does the rest. */
struct handover {
    const char *type;
    int width;
    const struct map_method *flat; /* for that method, which hands over only the dense loads */
};

void map_write_handover(struct source *source, const struct handover *handover);

/* How many elements past a vector's boundary an access is at the first point. */
int map_phase(const struct launch *launch, int slot, int access, int width);

void flat_choose(const struct step *step, struct map_method *method, int batch);
/* Whether the flat method gets the value of `instr` from the function lined_`instr`. */
bool flat_is_lined(const struct step *step, const struct map_method *method, int instr);
void flat_write(struct source *source, const struct map_method *method);
/* Here and for tiles, all stores have the same strides and the same `phase`. */
enum status flat_run(struct launch *launch, const struct prepared *prepared, int phase);
/* For a kernel whose items each take `batch` of the shape's vectors. */
enum status flat_enqueue(struct launch *launch, const struct prepared *prepared, const char *kernel,
                         const struct flat_shape *shape, int batch);

/* These need the flat method too, and stores of phase 0. */
void channels_choose(const struct step *step, const struct tuning *tuning,
                     struct map_method *method);
void channels_write(struct source *source, const struct map_method *method);
bool channels_fit(const struct step *step, const struct map_method *method);
enum status channels_run(struct launch *launch, const struct prepared *prepared);

void tiles_choose(const struct step *step, const struct tuning *tuning, struct map_method *method);
void tiles_write(struct source *source, const struct map_method *method);
/* Whether the step's sizes suit tiles. */
bool tiles_pay(const struct step *step, const struct map_method *method);
enum status tiles_run(struct launch *launch, const struct prepared *prepared, int phase);
