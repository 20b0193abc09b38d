#include "target.h"

#include <stdio.h>
#include <stdlib.h>

void report_finding(const char *what)
{
    fprintf(stderr, "finding: %s\n", what);
    abort();
}

void write_file(const char *path, const void *data, size_t size_bytes)
{
    FILE *file = fopen(path, "we");
    require(file && fwrite(data, 1, size_bytes, file) == size_bytes && fclose(file) == 0,
            "cannot write the input");
}
