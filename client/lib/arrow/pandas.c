#include "pandas.h"

static bool read_range(struct pandas_range *range, const cJSON *index)
{
    int64_t start, stop, step;
    if (!arrow_json_integer(cJSON_GetObjectItem(index, "start"), &start) ||
        !arrow_json_integer(cJSON_GetObjectItem(index, "stop"), &stop) ||
        !arrow_json_integer(cJSON_GetObjectItem(index, "step"), &step) || step == 0)
        return false;
    const cJSON *name = cJSON_GetObjectItem(index, "name");
    int64_t count = (stop - start + step + (step > 0 ? -1 : 1)) / step;
    *range = (struct pandas_range){cJSON_GetStringValue(name), start, step, count < 0 ? 0 : count};
    return cJSON_IsString(name) || cJSON_IsNull(name);
}

void pandas_metadata_init(struct pandas_metadata *pandas, const struct ArrowSchema *table)
{
    struct arrow_text text = arrow_metadata_find(table, "pandas");
    if (!text.bytes)
        return;
    pandas->json = cJSON_ParseWithLength(text.bytes, (size_t)text.size);
    /* Any other index is a list of the names of stored columns. */
    const cJSON *index = cJSON_GetArrayItem(cJSON_GetObjectItem(pandas->json, "index_columns"), 0);
    pandas->is_unreadable =
        !pandas->json || (cJSON_IsObject(index) && !read_range(&pandas->range, index));
}

void pandas_metadata_fini(struct pandas_metadata *pandas)
{
    cJSON_Delete(pandas->json);
}

void pandas_each_ordered(const struct pandas_metadata *pandas,
                         void (*visit)(void *context, const char *name), void *context)
{
    const cJSON *columns = cJSON_GetObjectItem(pandas->json, "columns");
    for (const cJSON *column = columns ? columns->child : NULL; column; column = column->next) {
        const char *name = cJSON_GetStringValue(cJSON_GetObjectItem(column, "field_name"));
        const cJSON *details = cJSON_GetObjectItem(column, "metadata");
        if (name && cJSON_IsTrue(cJSON_GetObjectItem(details, "ordered")))
            visit(context, name);
    }
}
