#!/usr/bin/env bash
# Starts a daemon, forecasts the 2011 Japan tsunami with curl and jq, and prints the points by arrival.
# usage: demo.sh TSUNAMID STATE_DIR
set -euo pipefail
daemon=$1 state=$2
curl=(curl --silent --show-error --fail-with-body --noproxy '*')

address=127.0.0.1:8642
if (: <>/dev/tcp/127.0.0.1/8642) 2>/dev/null; then address=127.0.0.1:0; fi # taken, so let the system choose
mkdir -p "$state"
"$daemon" --listen "$address" --state-dir "$state" 2>"$state/log" &
pid=$!
trap 'kill "$pid" 2>/dev/null && wait "$pid"' EXIT
until url=$(grep -o 'http://[0-9.:]*' "$state/log") && "${curl[@]}" "$url/readyz" &>/dev/null; do
    kill -0 "$pid" 2>/dev/null || { cat "$state/log" >&2 && exit 1; }
    sleep 0.05
done

echo "Forecasting the tsunami of 11 March 2011 from its epicentre and magnitude"
job=$("${curl[@]}" "$url/v1/jobs" --data-binary "@$(dirname "$0")/japan2011.json") || { echo "$job" >&2 && exit 1; }
job_url=$url$(jq -r .links.self <<<"$job")
"${curl[@]}" --no-buffer "$job_url/events" | while read -r line; do
    if [[ -t 1 && $line =~ \"progress\":([0-9.e-]+) ]]; then jq -nj "\"\\r\\(${BASH_REMATCH[1]} * 100 | floor)%\\r\""; fi
done
job=$("${curl[@]}" "$job_url")
[[ $(jq -r .state <<<"$job") == succeeded ]] || { jq .error <<<"$job" >&2 && exit 1; }

printf '%-15s %-18s %-12s %9s %9s  %s\n' point zone 'arrival UTC' 'at sea, m' 'coast, m' level
"${curl[@]}" "$job_url/pois" | jq -r '
    def metres: if . == null then "-" else (. * 100 | round) as $cm | "\($cm / 100 | floor).\(100 + $cm % 100 | tostring[1:])" end;
    .pois | sort_by(.arrival_s // infinite)[]
    | [.id, .zone // "buoy", (.arrival_time // "-" | sub("^....-(?<d>.....)T(?<t>.....).*"; "\(.d) \(.t)")),
       (.max_m | metres), (.coastal_m | metres),
       (.level // (if .status != "ok" then "unknown (\(.status))" elif .coastal_m == null then "-" else "unknown" end))
       + (if .level != null and (.complete | not) then " or more" else "" end)] | @tsv' |
    while IFS=$'\t' read -r -a row; do printf '%-15s %-18s %-12s %9s %9s  %s\n' "${row[@]}"; done
jq -r '"", (.warnings[] | "warning: \(.detail)"), "",
    "\(.model.nx) x \(.model.ny) nodes and \(.scenario.duration_min / 60) hours, solved in \(.timing.solve_s) s on \(.placement.devices[0])"' <<<"$job"

if [[ -t 0 && -t 1 ]]; then
    printf '\nStill serving; Ctrl-C stops. Try:\n  curl %s/pois/hilo/series\n  curl -O %s/result.nc\n' "$job_url" "$job_url"
    wait "$pid"
fi
