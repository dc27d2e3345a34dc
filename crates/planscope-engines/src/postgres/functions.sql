-- One step from what a statement mentions to what those things mention: $1 functions, $2 types and $3 relations by
-- OID, $4 functions and $5 relations by name. A row is (kind, oid, name, volatility, language, tree, source).
SELECT 'function', p.oid, p.proname::text, p.provolatile::text,
       CASE WHEN p.oid < 16384 THEN 'internal' ELSE l.lanname::text END,
       CASE WHEN p.oid >= 16384 THEN concat_ws(' ',
           p.proargdefaults::text,
           to_jsonb(p) ->> 'prosqlbody',
           (SELECT string_agg(':funcid ' || f::oid, ' ')
            FROM pg_aggregate a,
                 unnest(ARRAY[aggtransfn, aggfinalfn, aggcombinefn, aggserialfn, aggdeserialfn,
                              aggmtransfn, aggminvtransfn, aggmfinalfn]) f
            WHERE a.aggfnoid = p.oid),
           (SELECT string_agg(':funcid ' || o.oprcode::oid, ' ')
            FROM pg_operator o
            WHERE l.lanname NOT IN ('c', 'internal') AND o.oid >= 16384 AND strpos(p.prosrc, o.oprname) > 0
              AND NOT EXISTS (SELECT FROM pg_proc f WHERE f.oid = o.oprcode AND f.provolatile = 'i' AND f.probin > '')))
       END,
       CASE WHEN p.oid >= 16384 AND l.lanname NOT IN ('c', 'internal') THEN p.prosrc END
FROM pg_proc p JOIN pg_language l ON l.oid = p.prolang
WHERE p.oid = ANY ($1) OR p.proname = ANY ($4)
UNION ALL
SELECT 'type', t.oid, t.typname::text, NULL, NULL,
       concat_ws(' ', ':resulttype', t.typbasetype, ':resulttype', t.typelem,
           (SELECT string_agg(conbin::text, ' ') FROM pg_constraint WHERE contypid = t.oid),
           (SELECT string_agg(':funcid ' || castfunc, ' ') FROM pg_cast WHERE casttarget = t.oid AND t.oid <> ALL ($2))),
       NULL
FROM pg_type t
WHERE t.oid = ANY ($2) OR t.typname = ANY ($5) AND t.oid >= 16384
UNION ALL
SELECT 'relation', c.oid, c.relname::text, NULL, NULL,
       concat_ws(' ',
           (SELECT string_agg(ev_action::text, ' ') FROM pg_rewrite WHERE ev_class = c.oid AND ev_type = '1' AND c.relkind = 'v'),
           (SELECT string_agg(polqual::text, ' ') FROM pg_policy WHERE polrelid = c.oid AND c.relrowsecurity)),
       NULL
FROM pg_class c
WHERE c.oid = ANY ($3) OR c.relname = ANY ($5)
