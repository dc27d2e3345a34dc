//! Passwords in `.pgpass`.

use std::path::Path;

use super::conninfo::Outcome;

/// The password on the first line that matches host, port, database and user. Fails for a file that psql would ignore.
pub fn password(path: &Path, wanted: [&str; 4]) -> Outcome<Option<String>> {
    let Ok(bytes) = std::fs::read(path) else { return Ok(None) };
    #[cfg(unix)]
    if path.metadata().is_ok_and(|file| std::os::unix::fs::MetadataExt::mode(&file) & 0o077 != 0) {
        return Err(format!("{} was ignored because others can read it: chmod 600 it", path.display()));
    }
    let text = String::from_utf8_lossy(&bytes);
    Ok(text.lines().filter(|line| !line.starts_with('#')).find_map(|line| {
        let mut fields = fields(line).into_iter();
        let matches = wanted.iter().all(|wanted| fields.next().is_some_and(|field| field == "*" || field == *wanted));
        fields.next().filter(|_| matches)
    }))
}

fn fields(line: &str) -> Vec<String> {
    let (mut fields, mut field, mut characters) = (Vec::new(), String::new(), line.chars());
    while let Some(character) = characters.next() {
        match character {
            '\\' => field.push(characters.next().unwrap_or('\\')),
            ':' => fields.push(std::mem::take(&mut field)),
            other => field.push(other),
        }
    }
    fields.push(field);
    fields
}
