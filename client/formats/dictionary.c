#include "formats/dictionary.h"

static gpuc_status explain(gpuc_status status, struct failure *err)
{
    if (status == GPUC_E_LIMIT)
        return FAIL(err, status, "a column has more than %d distinct texts", INT32_MAX);
    return status == GPUC_OK ? GPUC_OK : FAIL_MEMORY(err);
}

gpuc_status dictionary_add(struct dictionary_builder *dictionary, struct byte_span text,
                           int32_t *code, struct failure *err)
{
    return explain(dictionary_code(dictionary, text.bytes, text.size, code), err);
}

gpuc_status dictionary_add_row(struct dictionary_builder *dictionary, struct byte_span text,
                               int32_t *code, struct failure *err)
{
    return explain(dictionary_enter(dictionary, text.bytes, text.size, code), err);
}

gpuc_status dictionary_finish(struct dictionary_builder *dictionary, struct dataset *dataset,
                              gpuc_dictionary *out, struct failure *err)
{
    static const int64_t no_offsets[] = {0};
    *out = (gpuc_dictionary){0, no_offsets, ""};
    if (dictionary->count > 0) {
        out->count = dictionary->count;
        out->offsets = dataset_adopt(dataset, buffer_take(&dictionary->offsets));
        out->bytes = dataset_adopt(dataset, buffer_take(&dictionary->bytes));
    }
    dictionary_fini(dictionary);
    return out->offsets && out->bytes ? GPUC_OK : FAIL_MEMORY(err);
}
