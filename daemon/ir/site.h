/* Where in a request's text a node was made, kept so that an error can point there. */
#pragma once

/* The layer that traces sets a site, and the layer that runs a graph describes it. Those between
 * them only copy it. All zero for a request that has no text. */
struct site {
    struct script *script;
    const char *function; /* the stored function that `script` defines, or NULL */
    int offset;
};
