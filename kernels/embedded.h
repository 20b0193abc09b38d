/* The files of kernels/, built into the daemon so that it reads none at run time. */
#pragma once

/* The text of a file listed in kernels/meson.build, by its path in that folder, such as
 * "prelude.gpc" or "map/map.cl". NULL if there is none. The path may start with "kernels/", as it
 * does in the #include lines of headers that are also compiled as C. */
const char *embedded_file(const char *name);
