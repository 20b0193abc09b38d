/* The library's version, which the build supplies. */
#include "gpuc.h"

const char *gpuc_version(void)
{
    return GPUC_VERSION_TEXT;
}
