//! A table's name, where an engine prints only the files that it reads.

/// The name of the file, or of its folder if the file is one piece of a table. Partition folders do not count.
pub fn table_name(path: &str, is_one_of_many: bool) -> Option<&str> {
    let mut parts = path.rsplit(['/', '\\']).filter(|part| !part.is_empty() && !part.contains(['=', '*']));
    let stem = |part| str::split(part, '.').next().unwrap_or(part);
    let last = parts.next()?;
    let is_piece = last.contains('.') && (is_one_of_many || path.contains('=') || is_generated(stem(last)));
    // Iceberg keeps a table's files in `data`.
    let folder = || parts.find(|&part| part != "data");
    Some(stem(is_piece.then(folder).flatten().unwrap_or(last))).filter(|name| !name.is_empty())
}

/// A name such as `part-00000`, `data_0`, `17` or a UUID.
fn is_generated(stem: &str) -> bool {
    let serial = ["part-", "part_", "data-", "data_"].into_iter().find_map(|prefix| stem.strip_prefix(prefix));
    serial.unwrap_or(stem).starts_with(|c: char| c.is_ascii_digit())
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
            "lake/part/data/00000-0.parquet",
            "C:\\lake\\part\\*.csv",
        ] {
            assert_eq!(table_name(path, false), Some("part"), "{path}");
        }
        assert_eq!(table_name("lake/part/first.csv", true), Some("part"));
    }
}
