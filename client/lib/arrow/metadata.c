#include "metadata.h"

#include <string.h>

static int32_t take_count(const char **rest)
{
    int32_t count;
    memcpy(&count, *rest, sizeof(count));
    *rest += sizeof(count);
    return count < 0 ? 0 : count;
}

static struct arrow_text take_text(const char **rest)
{
    int size = take_count(rest);
    *rest += size;
    return (struct arrow_text){*rest - size, size};
}

struct arrow_text arrow_metadata_find(const struct ArrowSchema *schema, const char *key)
{
    const char *rest = schema->metadata;
    for (int32_t n_pairs = rest ? take_count(&rest) : 0; n_pairs > 0; n_pairs--) {
        bool is_wanted = arrow_text_is(take_text(&rest), key);
        struct arrow_text value = take_text(&rest);
        if (is_wanted)
            return value;
    }
    return (struct arrow_text){0};
}

struct arrow_text arrow_extension_name(const struct ArrowSchema *schema)
{
    return arrow_metadata_find(schema, "ARROW:extension:name");
}

bool arrow_text_is(struct arrow_text text, const char *other)
{
    return text.bytes && (size_t)text.size == strlen(other) &&
           memcmp(text.bytes, other, (size_t)text.size) == 0;
}

bool arrow_json_integer(const cJSON *json, int64_t *integer)
{
    if (!cJSON_IsNumber(json) || json->valuedouble <= -0x1p53 || json->valuedouble >= 0x1p53)
        return false;
    *integer = (int64_t)json->valuedouble;
    return (double)*integer == json->valuedouble;
}
