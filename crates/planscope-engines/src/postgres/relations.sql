-- The relations whose keys are in $1, and the leaves of those that are partitioned.
WITH asked AS (
    SELECT c.oid, c.relkind
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname || '.' || c.relname IN (SELECT unnest($1))
), members AS (
    WITH RECURSIVE tree(top, oid) AS (
        SELECT oid, oid FROM asked
        UNION ALL
        SELECT top, inhrelid FROM tree JOIN pg_inherits ON inhparent = tree.oid JOIN pg_class c ON c.oid = inhrelid
        WHERE c.relispartition)
    SELECT oid, bool_or(top = oid) AS asked, array_remove(array_agg(top), oid) AS parents FROM tree GROUP BY oid
)
SELECT c.oid, m.asked, m.parents, n.nspname::text AS schema, c.relname::text AS name, c.relkind::text AS kind,
       format('%I.%I', n.nspname, c.relname) AS quoted,
       (SELECT relname::text FROM pg_class WHERE c.relispartition AND oid = pg_partition_root(c.oid)) AS partition_of,
       CASE WHEN c.relkind IN ('r', 'm') THEN pg_relation_size(c.oid) / current_setting('block_size')::int END AS pages,
       c.reltuples::float8 AS planner_rows, c.relpages::float8 AS planner_pages,
       c.relispopulated AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
           AND NOT row_security_active(c.oid) AS readable,
       CASE WHEN NOT m.asked THEN '' WHEN c.relkind IN ('v', 'm') THEN btrim(pg_get_viewdef(c.oid)) ELSE concat_ws(', ',
           (SELECT string_agg(format('%I %s%s%s', attname, format_type(atttypid, atttypmod),
                                     (SELECT ' COLLATE ' || quote_ident(collname) FROM pg_collation
                                      WHERE oid = attcollation AND collname <> 'default'),
                                     CASE WHEN attnotnull THEN ' NOT NULL' END), ', ' ORDER BY attnum)
            FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped),
           (SELECT string_agg(pg_get_constraintdef(oid), ', ' ORDER BY pg_get_constraintdef(oid) COLLATE "C")
            FROM pg_constraint WHERE conrelid = c.oid AND contype IN ('c', 'f', 'p', 'u', 'x')),
           'PARTITION BY ' || pg_get_partkeydef(c.oid),
           pg_get_expr(c.relpartbound, c.oid),
           (SELECT string_agg('POLICY ' || pg_get_expr(polqual, polrelid), ', ' ORDER BY polname)
            FROM pg_policy WHERE polrelid = c.oid AND c.relrowsecurity))
       END AS definition,
       i.names AS index_names, i.definitions AS index_definitions, i.uniques AS index_uniques,
       s.names AS columns, s.distincts, s.top_shares
FROM members m
JOIN pg_class c USING (oid)
JOIN pg_namespace n ON n.oid = c.relnamespace,
LATERAL (
    SELECT coalesce(array_agg(x.relname::text), '{}') AS names,
           coalesce(array_agg(substring(pg_get_indexdef(x.oid) FROM ' USING (.*)')), '{}') AS definitions,
           coalesce(array_agg(indisunique), '{}') AS uniques
    FROM pg_index JOIN pg_class x ON x.oid = indexrelid
    WHERE m.asked AND indrelid = c.oid AND indisvalid
) i,
LATERAL (
    SELECT coalesce(array_agg(attname::text), '{}') AS names,
           coalesce(array_agg(n_distinct::float8), '{}') AS distincts,
           coalesce(array_agg(greatest(most_common_freqs[1], null_frac)::float8), '{}') AS top_shares
    FROM pg_stats
    WHERE m.asked AND schemaname = n.nspname AND tablename = c.relname AND inherited = (c.relkind = 'p')
) s
ORDER BY n.nspname, c.relname
