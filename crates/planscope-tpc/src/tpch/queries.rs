//! The 22 queries, from the specification's templates.

use tpchgen::dates::{MIN_GENERATE_DATE, TPCHDate};
use tpchgen::q_and_a::queries;

use super::parameters::parameters;

pub const QUERY_COUNT: u8 = 22;

/// 1998-12-01, in days from 1992-01-01.
const Q1_END_DAY: i32 = 2526;

/// The SQL of a query numbered from 1 to 22. A seed draws its parameters; without one they are the validation ones.
///
/// Arithmetic on dates and on Q6's discount is done here. Engines spell the first in many ways, and those that do the
/// second in floating point lose the rows at its bounds.
pub fn query(number: u8, platform: &str, scale: f64, seed: Option<u64>) -> Option<String> {
    let template = queries::query(number.into())?.trim().trim_end_matches(';').replace('\t', "    ");
    let values = parameters(number, scale, seed);
    let template = match number {
        1 => {
            let day = TPCHDate::new(MIN_GENERATE_DATE + Q1_END_DAY - values[0].parse::<i32>().ok()?);
            template.replace("'1998-12-01' - interval ':1' day (3)", &format!("'{day}'"))
        }
        2 | 18 | 21 => template + "\nlimit 100",
        3 => template + "\nlimit 10",
        10 => template + "\nlimit 20",
        6 => {
            let discount: f64 = values[1].parse().ok()?;
            template.replace(":2 - 0.01 and :2 + 0.01", &format!("{:.2} and {:.2}", discount - 0.01, discount + 0.01))
        }
        // SQLite cannot name a subquery's columns from outside.
        13 => template.replace(" (c_custkey, c_count)", "").replace("(o_orderkey)", "(o_orderkey) as c_count"),
        15 => with_view_as_cte(&template)?,
        _ => template,
    };
    // From the last, so that `:10` is not taken for `:1`.
    let fill = |sql: String, (at, value): (usize, &String)| sql.replace(&format!(":{}", at + 1), value);
    let sql = with_months_added(values.iter().enumerate().rev().fold(template, fill))?;
    Some(if platform == "sqlite" { for_sqlite(&sql) } else { sql })
}

/// Q15 creates a view, reads it and drops it. The specification's variant A is this one statement.
fn with_view_as_cte(template: &str) -> Option<String> {
    let template = template.replace("revenue:s", "revenue");
    let mut statements = template.split(';');
    let (heading, body) = statements.next()?.strip_prefix("create view ")?.split_once(") as")?;
    Some(format!("with {heading}) as ({body}\n)\n{}", statements.next()?.trim()))
}

/// Turns each `'1993-07-01' + interval '3' month` into `'1993-10-01'`.
fn with_months_added(mut sql: String) -> Option<String> {
    const SUM: &str = "-01' + interval '";
    while let Some(at) = sql.find(SUM) {
        let start = at - "1993-07".len();
        let (year, month) = sql[start..at].split_once('-')?;
        let (count, rest) = sql[at + SUM.len()..].split_once("' ")?;
        let (months, rest) =
            rest.strip_prefix("year").map(|rest| (12, rest)).or_else(|| Some((1, rest.strip_prefix("month")?)))?;
        let [year, month, count] = [year, month, count].map(|number| number.parse::<u32>().ok());
        let sum = year? * 12 + month? - 1 + count? * months;
        sql = format!("{}{}-{:02}-01'{rest}", &sql[..start], sum / 12, sum % 12 + 1);
    }
    Some(sql)
}

/// SQLite keeps dates as text.
fn for_sqlite(sql: &str) -> String {
    let year = |column| (format!("extract(year from {column})"), format!("cast(substr({column}, 1, 4) as integer)"));
    let sql = sql.replace(" date '", " '").replace("substring(c_phone from 1 for 2)", "substr(c_phone, 1, 2)");
    ["l_shipdate", "o_orderdate"].map(year).iter().fold(sql, |sql, (standard, own)| sql.replace(standard, own))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_template_is_filled_in() {
        for number in 1..=QUERY_COUNT {
            for (platform, seed) in [("sqlite", None), ("duckdb", Some(3))] {
                let sql = query(number, platform, 0.01, seed).unwrap();
                assert!(!sql.contains([':', ';']) && !sql.contains("interval"), "{sql}");
            }
        }
        assert_eq!(query(23, "duckdb", 1.0, None), None);
    }

    #[test]
    fn sums_are_worked_out() {
        let has = |number, text| assert!(query(number, "postgresql", 0.1, None).unwrap().contains(text), "{text}");
        has(1, "l_shipdate <= date '1998-09-02'");
        has(6, "between 0.05 and 0.07");
        has(6, "l_shipdate < date '1995-01-01'");
        has(10, "o_orderdate < date '1994-01-01'");
        has(11, "* 0.0010000000");
        has(16, "(49, 14, 23, 45, 19, 3, 36, 9)");
    }
}
