#include "cli/doctor/lacks.h"

#include <gpuc.h>
#include <stdio.h>
#include <string.h>

const struct lack all_lacks[] = {
    {GPUC_LACKS_F64, "f64", "f64",
     "It does f64 arithmetic slowly, and refuses exp, log, matrix products and some others in f64: "
     "use f32, or another device."},
    {GPUC_LACKS_INT64_ATOMICS, "int64-atomics", "64-bit atomics",
     "It refuses render, rasterize and a few other operations: use another device for those."},
    {GPUC_LACKS_SUBNORMALS, "subnormals", "subnormal f32 numbers",
     "On it, f32 and bf16 values nearer to 0 than 1.2e-38 may become 0."},
    {GPUC_LACKS_CORRECT_ROUNDING, "correct-rounding", "correctly rounded f32 division and sqrt",
     "Its results for them may differ from other devices' in the last two bits."},
    {0},
};

struct lacks_text lacks_words(uint64_t lacks)
{
    struct lacks_text words = {""};
    for (const struct lack *lack = all_lacks; lack->bit; lack++) {
        size_t length = strlen(words.text);
        if (lacks & lack->bit)
            snprintf(words.text + length, sizeof(words.text) - length, "%s%s", length ? " " : "",
                     lack->word);
    }
    return words;
}
