#!/usr/bin/env bash
# Usage: embed.sh FILE.csv [MODEL_FOLDER]
# Embeds a table's text column with all-MiniLM-L6-v2, and answers a question from a new process.
# $COLUMN names the column (by default, that with the longest text), $QUESTION is the question (by
# default, its first text), and $WHERE is a condition on `docs` that an answer must meet.
set -euo pipefail
here=$(dirname "${BASH_SOURCE[0]}")
# shellcheck source=docs/examples/show.bash
source "$here/show.bash"

if [[ $# -lt 1 || $# -gt 2 ]]; then
    echo "embed: name a CSV file that has a column of text, and perhaps the model's folder" >&2
    exit 2
fi

heading "Once: the table, and the model as one value."
show gpucli put docs "$1"
column=${COLUMN:-$(gpucli eval --json 'head(docs, 1000)' | python3 "$here/embed.py" column)}
folder=${2:-$(python3 "$here/embed.py" fetch)}
show gpucli put minilm "$(python3 "$here/embed.py" model "$folder")" --dtype f16
show gpucli run "$here/embed.gpc"

heading "Tokenise the column '$column' in the client, and embed it on the device."
texts() { gpucli eval --json -s "name=$column" 'table(text=docs[name])'; }
texts | python3 "$here/embed.py" tokens "$folder" ids.npy
show gpucli eval -a ids=ids.npy 'vectors = embed_all(ids)'

question=${QUESTION:-$(texts | python3 "$here/embed.py" example)}
heading "From a new process, one request embeds, searches and filters: $question"
python3 "$here/embed.py" question "$folder" question.npy <<<"$question"
show gpucli eval -a ids=question.npy -s "name=$column" "let wanted = ${WHERE:-not is_null(docs[name])}
    let best = topk(cosine(vectors, embed(ids)[0]), 3, mask=wanted)
    table(score=best.value, row=best.index, text=take(docs[name], best.index))"
