//! A table's name, where an engine prints only the files that it reads.

/// The name of the file, or of its folder if the file is one piece of a table. Partition folders do not count.
pub fn table_name(path: &str, is_one_of_many: bool) -> Option<&str> {
    let mut parts = path.rsplit(['/', '\\']).filter(|part| !part.is_empty() && !part.contains(['=', '*']));
    let stem = |part| str::split(part, '.').next().unwrap_or(part);
    let last = parts.next()?;
    let is_piece = last.contains('.') && (is_one_of_many || path.contains('=') || is_generated(stem(last)));
    // Iceberg keeps a table's files in `data`.
    let folder = || parts.find(|&part| part != "data");
    Some(without_uuid(stem(is_piece.then(folder).flatten().unwrap_or(last)))).filter(|name| !name.is_empty())
}

/// Sail keeps a managed table in a folder such as `orders-UUID`.
fn without_uuid(name: &str) -> &str {
    let mut groups = name.rsplitn(6, '-');
    let is_uuid = [12, 4, 4, 4, 8].into_iter().all(|length| groups.next().is_some_and(|group| group.len() == length));
    groups.next().filter(|_| is_uuid).unwrap_or(name)
}

/// DataFusion names each file that it writes with 16 random letters and digits, and a number.
fn is_random(stem: &str) -> bool {
    stem.split_once('_')
        .is_some_and(|(id, number)| id.len() == 16 && id.contains(char::is_uppercase) && number.parse::<u32>().is_ok())
}

/// A name such as `part-00000`, `data_0`, `17` or a UUID.
fn is_generated(stem: &str) -> bool {
    let serial = ["part-", "part_", "data-", "data_"].into_iter().find_map(|prefix| stem.strip_prefix(prefix));
    serial.unwrap_or(stem).starts_with(|c: char| c.is_ascii_digit())
        || is_random(stem)
        || stem.split('-').filter(|group| group.len() >= 4 && group.bytes().all(|b| b.is_ascii_hexdigit())).count() >= 4
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_and_partitions_are_named_after_their_table() {
        for path in [
            "file:/tpch/part.parquet",
            "s3://bucket/part/",
            "lake/part/part-00000-c000.snappy.parquet",
            "lake/part.parquet/year=2020/x.parquet",
            "lake/part-24c239c7-7f81-4679-90a8-289336aeb30d/zOJfQPDpe952GFYY_0.zst.parquet",
            "lake/part/data/00000-0.parquet",
            "C:\\lake\\part\\*.csv",
        ] {
            assert_eq!(table_name(path, false), Some("part"), "{path}");
        }
        assert_eq!(table_name("lake/part/first.csv", true), Some("part"));
    }
}
