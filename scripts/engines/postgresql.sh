# shellcheck shell=bash disable=SC2154
# The newest and the oldest PostgreSQL that planscope supports, and Debian's, which has HypoPG.

provide postgresql-18 from_conda postgresql=18 tzdata
provide postgresql-12 from_conda postgresql=12 tzdata
provide postgresql-15 from_debian postgresql-15 postgresql-15-hypopg

# start_postgresql VARIABLE BIN [ENVIRONMENT...]
start_postgresql() {
    local variable=$1 bin=$2 data=$scratch/$1 run=(unprivileged env "${@:3}")
    data_folder "$data"
    "${run[@]}" "$bin/initdb" --pgdata "$data" --username postgres --auth trust --no-sync --encoding UTF8 --locale C \
        >"$data.log" 2>&1 || fail "$bin/initdb failed: $(cat "$data.log")"
    at_exit "${run[@]}" "$bin/pg_ctl" stop --silent --pgdata "$data" --mode immediate
    listen() {
        "${run[@]}" "$bin/pg_ctl" start --silent --wait --pgdata "$data" --log "$data/log" 2>/dev/null \
            -o "-p $port -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"
    }
    on_free_port listen || fail "$bin/postgres did not start: $(tail -n 5 "$data/log")"
    export "$variable=postgresql://postgres@127.0.0.1:$port/postgres"
}

start_postgresql PLANSCOPE_TEST_POSTGRES "$cache/postgresql-18/bin"
start_postgresql PLANSCOPE_TEST_POSTGRES_OLDEST "$cache/postgresql-12/bin"
start_postgresql PLANSCOPE_TEST_POSTGRES_HYPOPG "$cache/postgresql-15/usr/lib/postgresql/15/bin" \
    "LD_LIBRARY_PATH=$cache/postgresql-15/usr/lib/$(uname -m)-linux-gnu"
