# shellcheck shell=bash disable=SC2154
# Trino on one node, with only the tpch and memory connectors. It takes 1.4 GB of disk and a minute to start.

provide trino-434 from_conda trino-server=434

start_trino() {
    local home=$cache/trino-434/opt/trino-server node=$scratch/trino
    mkdir -p "$node/etc/catalog" "$node/plugin"
    ln -sfn "$home/plugin/tpch" "$home/plugin/memory" "$node/plugin/"
    printf '%s\n' connector.name=tpch tpch.column-naming=STANDARD >"$node/etc/catalog/tpch.properties"
    echo connector.name=memory >"$node/etc/catalog/memory.properties"
    printf '%s\n' coordinator=true node.environment=test node.id=test node.{bind-ip,{in,ex}ternal-address}=127.0.0.1 \
        "http-server.http.port=$port" "discovery.uri=http://127.0.0.1:$port" >"$node/etc/config.properties"
    serve "$node.log" "SERVER STARTED" env -C "$node" "$cache/trino-434/bin/java" -Xmx2G -XX:TieredStopAtLevel=1 \
        -Djdk.attach.allowAttachSelf=true -Dconfig=etc/config.properties -cp "$home/lib/*" io.trino.server.TrinoServer
}
on_free_port start_trino || fail "Trino did not start: $(tail -n 5 "$scratch/trino.log")"
export PLANSCOPE_TEST_TRINO=trino://tester@127.0.0.1:$port
