//! Words that belong to SQL or to an engine, and say nothing about anybody's schema.

use std::collections::HashSet;
use std::sync::LazyLock;

/// A word that is missing here is replaced like a name, which costs legibility and nothing else.
const WORDS: &str = "
    all alter always and any array as asc at autoincrement between both by cascade case cast check collate conflict
    constraint create cross current default delete desc distinct do else end escape except exists false fetch filter
    first following for foreign from full generated group having ilike in include index inner insert intersect interval
    into is join key last lateral left like limit materialized merge natural next not nothing null nulls of offset on
    only or order outer over partition preceding primary range recursive references returning right row rowid
    rows select set some stored table then true unbounded union unique update using values view when where
    window with without

    bigint bit blob bool boolean bpchar bytea char character date decimal double float hugeint int int2 int4 int8
    integer json jsonb numeric nvarchar precision real smallint text time timestamp timestamptz uuid varchar varying
    zone year month day hour minute second

    abs avg ceil coalesce concat contains count count_star current_date current_timestamp date_part date_trunc
    dense_rank extract floor generate_series greatest lag lead least length lower max min now nullif prefix random rank
    round row_number strftime substr substring suffix sum trim unnest upper

    btree brin gin gist hash hashed initplan subplan cte subquery partial
";

pub(super) fn is_common(word: &str) -> bool {
    static COMMON: LazyLock<HashSet<&str>> = LazyLock::new(|| WORDS.split_whitespace().collect());
    // A short number counts a subquery or a placeholder.
    (word.len() <= 3 && word.bytes().all(|byte| byte.is_ascii_digit())) || COMMON.contains(&*word.to_ascii_lowercase())
}
