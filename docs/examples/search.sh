#!/usr/bin/env bash
# Keeps embeddings on the device, and searches them from a short-lived C program.
set -euo pipefail
here=$(dirname "${BASH_SOURCE[0]}")
# shellcheck source=docs/examples/show.bash
source "$here/show.bash"

heading "Once: the embeddings, a table about them, and the query as a stored function."
show gpucli eval 'docs = cast(randn([100000, 384], seed=1), f16)'
show gpucli eval 'about = table(year=2000 + arange(100000) % 25)'
show gpucli eval 'fn search(q: f32[384], since) { topk(cosine(docs, q), 3, mask=about.year >= since) }'

heading "For each query: see $here/search-client.c. This one is document 4321, from 2021."
gpucli eval 'docs[4321]' | show search-client 2020

heading "New documents are appended, and are found at once."
show gpucli eval 'docs = concatenate([docs, -docs[:1]]); about = concatenate([about, table(year=[2025])])'
gpucli eval -- '-docs[0]' | show search-client 2020
