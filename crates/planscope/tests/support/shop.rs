// The database of the examples in the crate's documentation.

use std::error::Error;

/// Makes a new working folder with `shop.db` in it.
pub fn shop() -> Result<tempfile::TempDir, Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    std::env::set_current_dir(&folder)?;
    migrate(
        "CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER);
         WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)
         INSERT INTO orders SELECT i, i % 500 FROM n",
    )?;
    Ok(folder)
}

pub fn migrate(sql: &str) -> rusqlite::Result<()> {
    rusqlite::Connection::open("shop.db")?.execute_batch(sql)
}
