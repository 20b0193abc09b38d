#!/usr/bin/env bash
# Makes TPC-H's tables on the device, and runs queries 1, 3 and 6 as stored pipelines.
set -euo pipefail
here=$(dirname "${BASH_SOURCE[0]}")
# shellcheck source=docs/examples/show.bash
source "$here/show.bash"

heading "The tables are made where they are used. TPCH_ORDERS=15000000 is scale factor 10."
show gpucli run -a n_orders="${TPCH_ORDERS:-150000}" "$here/tpch-data.gpc"
show gpucli run "$here/tpch.gpc"
show gpucli ls

heading "Query 1 filters, groups and takes eight aggregates in one pass."
show gpucli eval 'pricing_summary()'

heading "Query 3 joins three tables, groups, and sorts."
show gpucli eval 'shipping_priority()'

heading "Query 6 is one reduction."
show gpucli eval --explain 'forecast_revenue()'
show gpucli eval 'forecast_revenue()'
