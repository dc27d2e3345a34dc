# shellcheck shell=bash disable=SC2154
# The two DuckDB releases that planscope supports. DuckDB's own npm package holds the plain library.

case $(uname -m) in
    aarch64 | arm64) duckdb_package=@duckdb/node-bindings-linux-arm64 ;;
    *) duckdb_package=@duckdb/node-bindings-linux-x64 ;;
esac
provide duckdb-1.5.6 from_npm "$duckdb_package@1.5.6-r.1"
provide duckdb-2.0.0 from_npm "$duckdb_package@2.0.0-r.1"

export PLANSCOPE_DUCKDB_LIBRARY=$cache/duckdb-1.5.6/libduckdb.so
export PLANSCOPE_TEST_DUCKDB_NEWEST=$cache/duckdb-2.0.0/libduckdb.so
