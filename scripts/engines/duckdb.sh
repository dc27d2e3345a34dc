# shellcheck shell=bash disable=SC2154
# The two DuckDB releases that planscope supports. DuckDB's own npm package holds the plain library.

provide duckdb-1.5.6 from_npm "@duckdb/node-bindings-linux-$(npm_arch)@1.5.6-r.1"
provide duckdb-2.0.1 from_npm "@duckdb/node-bindings-linux-$(npm_arch)@2.0.1-r.2"

export PLANSCOPE_DUCKDB_LIBRARY=$cache/duckdb-1.5.6/libduckdb.so
export PLANSCOPE_TEST_DUCKDB_NEWEST=$cache/duckdb-2.0.1/libduckdb.so
