/* What the methods of a map share. One program has the kernels of all that its code allows,
 * and each launch takes the one that suits its sizes and alignment. */
#pragma once

#include "device/opencl/codegen/body.h"
#include "device/opencl/codegen/vectors.h"
#include "kernels/map/shape.h"

enum {
    NO_AXIS = -1,
};

struct map_method {
    uint64_t dense;  /* has a bit for each access that is contiguous over the whole space */
    int width;       /* the points of a vector, in every method */
    int sweep_width; /* `width`, or 1 where the sweep has no vectors */
    int vector_batch, scalar_batch; /* the units that an item of the sweep takes */
    int flat_batch;                 /* the same for the flat method; 0 for no such kernel */
    int transposed_axis; /* the contiguous axis of the transposed inputs; NO_AXIS for no tiles */
    int transposed_end;  /* only instructions before this one go through the tile */
    int tile_vectors, least_height;
    int channels; /* the length of a line in the channels method; 0 for no such kernel */
};

/* A map's code as two functions, so that an item can start several units' loads before it computes
 * any: `type`_load gives the inputs as a struct `type`, and `type`_finish does the rest. */
struct input_loader {
    const char *type;
    int width;
    const struct map_method *flat; /* set for that method, whose struct has no strided inputs */
};

void map_write_loader(struct source *source, const struct input_loader *loader);

/* How many elements past a vector's boundary an access is at the first point. */
int map_phase(const struct launch *launch, int slot, int access, int width);

void flat_choose(const struct step *step, struct map_method *method, int batch);
/* Whether the flat method gets the value of `instr` from the function strided_`instr`. */
bool flat_is_strided(const struct step *step, const struct map_method *method, int instr);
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
bool tiles_are_worthwhile(const struct step *step, const struct map_method *method);
enum status tiles_run(struct launch *launch, const struct prepared *prepared, int phase);
