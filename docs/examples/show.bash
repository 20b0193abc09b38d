# shellcheck shell=bash
# How the examples present themselves.

heading() {
    printf '\n# %s\n' "$*"
}

# Prints a command as you would type it, then runs it.
show() {
    local word line='$'
    for word; do
        [[ $word =~ ^[[:alnum:]_./=,:-]+$ ]] || word="'$word'"
        line+=" $word"
    done
    echo "$line"
    "$@"
}
