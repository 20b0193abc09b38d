#!/bin/sh
# Writes the C source behind embedded.h. Usage: embed.sh ROOT FILE..., each FILE being under ROOT.
set -eu
root=$(cd "$1" && pwd -P)
shift

printf '#include <string.h>\n\n#include "kernels/embedded.h"\n\n'
printf 'const char *embedded_file(const char *name)\n{\n'
printf '    if (strncmp(name, "kernels/", strlen("kernels/")) == 0)\n'
printf '        name += strlen("kernels/");\n'
for file in "$@"; do
    path=$(cd "$(dirname "$file")" && pwd -P)/$(basename "$file")
    printf '    if (strcmp(name, "%s") == 0)\n        return\n' "${path#"$root"/}"
    od -An -v -tx1 "$file" | sed 's/ /\\x/g; s/.*/"&"/'
    printf '"";\n'
done
printf '    return NULL;\n}\n'
