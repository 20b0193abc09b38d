/* The files of kernels/, built into the daemon so that it reads none at run time. */
#pragma once

/* The text of a file listed in kernels/meson.build, by its path in that folder, such as
 * "prelude.gpc" or "nvidia/lanes.cl". NULL if there is none. */
const char *embedded_file(const char *name);
