#!/usr/bin/env bash
# Loads a table of taxi trips once, then asks questions of it from separate processes. Takes a CSV
# file with the columns that trips-data.gpc makes, or makes one.
set -euo pipefail
here=$(dirname "${BASH_SOURCE[0]}")
# shellcheck source=docs/examples/show.bash
source "$here/show.bash"

file=${1:-trips.csv}
(($# > 0)) || gpucli run "$here/trips-data.gpc" -o "$file"

heading "Load it once. Types are inferred, and the columns stay on the device."
show gpucli put trips "$file"
show gpucli info trips

heading "Who tips, and how much of the fare?"
show gpucli eval 'group_by(trips.payment, trips=count(), tip_rate=sum(trips.tip) / sum(trips.fare))'

heading "Which three hours of the day are the busiest?"
show gpucli eval 'hours = group_by(hour=hour(trips.pickup), trips=count(), fare=mean(trips.fare))'
show gpucli eval 'head(sort(hours, by="trips", descending=true), 3)'

heading "What does a mile cost in each borough, on trips of over two? The filter copies nothing."
show gpucli eval 'let t = trips[trips.distance > 2]
    group_by(t.pickup_borough, per_mile=median(t.fare / t.distance), longest=max(t.distance))'

heading "Which trips cost the most beside what is usual where they started?"
show gpucli eval 'let usual = group_by(trips.pickup_borough, usual=mean(trips.fare))
    let t = join(trips, usual, on="pickup_borough")
    take(t[["pickup", "pickup_borough", "fare", "usual"]], topk(t.fare / t.usual, 3).index)'
