# shellcheck shell=bash disable=SC2154
# PySpark for local sessions, and a Spark Connect server. It takes 800 MB of disk, and Java 17.

need java "Install Java 17 or later."
provide spark-4.3 from_pypi 'pyspark[connect]==4.3.*'
PLANSCOPE_TEST_PYSPARK=$(echo "$cache"/spark-4.3/lib/*/site-packages)
# The tests end before a second compiler would pay.
export PLANSCOPE_TEST_PYSPARK JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1

start_spark() {
    local home=$PLANSCOPE_TEST_PYSPARK/pyspark
    serve "$scratch/spark.log" "" env -C "$scratch" SPARK_HOME="$home" SPARK_LOCAL_IP=127.0.0.1 "$home/bin/spark-submit" \
        --master 'local[2]' -c spark.ui.enabled=false -c spark.driver.host=127.0.0.1 -c spark.driver.bindAddress=127.0.0.1 \
        -c spark.connect.grpc.binding.address=127.0.0.1 -c "spark.connect.grpc.binding.port=$port" \
        -c "spark.local.dir=$scratch" --class org.apache.spark.sql.connect.service.SparkConnectServer spark-internal
}
on_free_port start_spark || fail "Spark did not start: $(tail -n 5 "$scratch/spark.log")"
export PLANSCOPE_TEST_SPARK=sc://127.0.0.1:$port
