/* What a device may lack, in the words of `devices` and `doctor`. */
#pragma once

#include <stdint.h>

struct lack {
    uint64_t bit;     /* GPUC_LACKS_* */
    const char *word; /* for listings */
    const char *phrase;
    const char *consequence;
};

/* Ends with a bit of 0. */
extern const struct lack all_lacks[];

struct lacks_text {
    char text[128];
};

/* With spaces between them. */
struct lacks_text lacks_words(uint64_t lacks);
