# shellcheck shell=bash disable=SC2154
# ClickHouse, from its makers' embedded build. That serves the real HTTP interface for as long as its one query runs.

provide clickhouse-26.7 from_npm "@chdb/lib-linux-$(npm_arch)-gnu@26.7.3-stable.1"

start_clickhouse() {
    serve "$scratch/clickhouse.log" "" python3 -c '
import ctypes, os, sys
arguments = [os.fsencode(argument) for argument in sys.argv[2:]]
ctypes.CDLL(sys.argv[1]).chdb_query_cmdline(len(arguments), (ctypes.c_char_p * len(arguments))(*arguments))' \
        "$cache/clickhouse-26.7/libchdb.so" clickhouse --path="$scratch/clickhouse" \
        --listen_host=127.0.0.1 --http_port="$port" --tcp_port=0 \
        "--query=SYSTEM START LISTEN HTTP; SELECT sleepEachRow(1) FROM numbers(7200) SETTINGS max_block_size = 1 FORMAT Null"
}
on_free_port start_clickhouse || fail "ClickHouse did not start: $(tail -n 5 "$scratch/clickhouse.log")"
export PLANSCOPE_TEST_CLICKHOUSE=clickhouse://127.0.0.1:$port
