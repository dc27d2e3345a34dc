# shellcheck shell=bash disable=SC2154
# MySQL and MariaDB. Neither reads the machine's option files.

provide mysql-9.6 from_conda mysql-server=9.6
provide mariadb-10.11 from_debian mariadb-server-core

# start_mysql NAME COMMAND...: starts a server on the data in $scratch/NAME.
start_mysql() {
    local data=$scratch/$1 server=("${@:2}")
    listen() {
        serve "$data.log" "ready for connections" "${server[@]}" --datadir="$data" --user="$(id -un)" \
            --bind-address=127.0.0.1 --port="$port" --socket="$data/socket" --skip-name-resolve --skip-log-bin \
            --performance-schema=OFF --innodb-flush-log-at-trx-commit=0 --innodb-doublewrite=0
    }
    on_free_port listen || fail "$1 did not start: $(tail -n 5 "$data.log")"
    export "PLANSCOPE_TEST_${1^^}=$1://root@127.0.0.1:$port"
}

mysql=("$cache/mysql-9.6/bin/mysqld" --no-defaults)
echo "CREATE USER IF NOT EXISTS root@'127.0.0.1'; GRANT ALL ON *.* TO root@'127.0.0.1' WITH GRANT OPTION;" >"$scratch/root.sql"
"${mysql[@]}" --initialize-insecure --user="$(id -un)" --datadir="$scratch/mysql" --innodb-doublewrite=0 \
    >"$scratch/mysql.log" 2>&1 || fail "mysqld --initialize failed: $(cat "$scratch/mysql.log")"
start_mysql mysql "${mysql[@]}" --mysqlx=OFF --init-file="$scratch/root.sql"

mariadb=$cache/mariadb-10.11/usr
mariadb=(env "LD_LIBRARY_PATH=$mariadb/lib/$(uname -m)-linux-gnu" "$mariadb/sbin/mariadbd" --no-defaults --basedir="$mariadb")
# The installer wants programs of other packages, and comes down to this.
mkdir "$scratch/mariadb"
{
    printf '%s;\n' 'CREATE DATABASE mysql' 'USE mysql' 'SET @auth_root_socket = NULL'
    cat "$cache"/mariadb-10.11/usr/share/mysql/mysql_system_tables{,_data}.sql
} | "${mariadb[@]}" --bootstrap --user="$(id -un)" --datadir="$scratch/mariadb" --innodb-log-file-size=8M \
    >"$scratch/mariadb.log" 2>&1 || fail "mariadbd --bootstrap failed: $(cat "$scratch/mariadb.log")"
start_mysql mariadb "${mariadb[@]}" --innodb-log-file-size=8M
