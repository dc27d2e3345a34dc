# shellcheck shell=bash disable=SC2154
# Sail's Flight SQL server, and Arrow's ADBC driver for it.

provide sail-0.7 from_pypi 'pysail==0.7.*' adbc-driver-flightsql

start_sail() {
    serve "$scratch/sail.log" "" env -C "$scratch" "$cache/sail-0.7/bin/sail" flight server --ip 127.0.0.1 --port "$port"
}
on_free_port start_sail || fail "Sail did not start: $(tail -n 5 "$scratch/sail.log")"
export PLANSCOPE_TEST_SAIL=sail://127.0.0.1:$port
PLANSCOPE_FLIGHTSQL_LIBRARY=$(echo "$cache"/sail-0.7/lib/*/site-packages/adbc_driver_flightsql/libadbc_driver_flightsql.so)
export PLANSCOPE_FLIGHTSQL_LIBRARY
