/* Drives a target in a build without libFuzzer: `PROGRAM FOLDER COUNT` gives it COUNT inputs, the
 * seeds in FOLDER with a few bytes changed. The changes are the same in every run. Each input is
 * first written to FOLDER.input, where the one that failed stays. */
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "target.h"

enum {
    MAX_INPUT_BYTES = 1 << 16,
    MAX_CHANGES = 4,
};

static size_t below(size_t bound)
{
    static unsigned short state[3] = {1, 2, 3};
    return (size_t)nrand48(state) % bound;
}

static size_t change(uint8_t *data, size_t size_bytes)
{
    static const uint8_t edges[] = {0, 1, 0x7f, 0x80, 0xff};
    size_t at = below(size_bytes), from = below(size_bytes);
    switch (below(8)) {
    case 0:
        return at + 1;
    case 1:
        memmove(data + at, data + from, below(size_bytes - (at > from ? at : from)) % 16);
        break;
    case 2:
    case 3:
        data[at] = edges[below(sizeof(edges))];
        break;
    default:
        data[at] ^= (uint8_t)(1 << below(8));
    }
    return size_bytes;
}

static void try_seed(const char *path, const char *kept_path)
{
    static uint8_t data[MAX_INPUT_BYTES];
    FILE *file = fopen(path, "re");
    require(file != NULL, path);
    size_t size_bytes = fread(data, 1, sizeof(data), file);
    fclose(file);
    for (size_t n_changes = below(MAX_CHANGES); n_changes > 0 && size_bytes > 0; n_changes--)
        size_bytes = change(data, size_bytes);
    write_file(kept_path, data, size_bytes);
    LLVMFuzzerTestOneInput(data, size_bytes);
}

int main(int argc, char **argv)
{
    require(argc == 3, "usage: PROGRAM FOLDER COUNT");
    char pattern[PATH_MAX], kept_path[PATH_MAX];
    snprintf(pattern, sizeof(pattern), "%s/*", argv[1]);
    snprintf(kept_path, sizeof(kept_path), "%s.input", argv[1]);
    glob_t seeds;
    require(glob(pattern, 0, NULL, &seeds) == 0, "there are no seeds");
    for (long left = strtol(argv[2], NULL, 10); left > 0; left--)
        try_seed(seeds.gl_pathv[below(seeds.gl_pathc)], kept_path);
    globfree(&seeds);
    return remove(kept_path) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
