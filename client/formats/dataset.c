#include "formats/dataset.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>

gpuc_status dataset_shape(struct dataset *dataset, gpuc_kind kind, size_t n_arrays,
                          struct failure *err)
{
    dataset->arrays = dataset_alloc(dataset, n_arrays, sizeof(gpuc_array));
    if (!dataset->arrays)
        return FAIL_MEMORY(err);
    dataset->value = (gpuc_value){.kind = kind, .n_arrays = n_arrays, .arrays = dataset->arrays};
    return GPUC_OK;
}

void *dataset_alloc(struct dataset *dataset, size_t count, size_t size_bytes)
{
    return dataset_adopt(dataset, calloc(MAX(count, 1), MAX(size_bytes, 1)));
}

void *dataset_adopt(struct dataset *dataset, void *block)
{
    if (block && buffer_append(&dataset->blocks, &block, sizeof(block)))
        return block;
    free(block);
    return NULL;
}

void dataset_fini(struct dataset *dataset)
{
    void **blocks = (void **)dataset->blocks.data;
    for (size_t i = 0; i < dataset->blocks.size / sizeof(*blocks); i++)
        free(blocks[i]);
    free(blocks);
    if (dataset->mapping)
        munmap(dataset->mapping, dataset->mapping_bytes);
    *dataset = (struct dataset){0};
}
