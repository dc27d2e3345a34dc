//! Each query's substitution parameters, from clause 2.4 of the specification.

use std::ops::RangeInclusive;

use fastrand::Rng;
use tpchgen::distribution::{Distribution, Distributions};

/// The validation parameters, between `|`. Q11's fraction depends on the scale and is added later.
const VALIDATION: [&str; 22] = [
    "90",
    "15|BRASS|EUROPE",
    "BUILDING|1995-03-15",
    "1993-07-01",
    "ASIA|1994-01-01",
    "1994-01-01|0.06|24",
    "FRANCE|GERMANY",
    "BRAZIL|AMERICA|ECONOMY ANODIZED STEEL",
    "green",
    "1993-10-01",
    "GERMANY",
    "MAIL|SHIP|1994-01-01",
    "special|requests",
    "1995-09-01",
    "1996-01-01",
    "Brand#45|MEDIUM POLISHED|49|14|23|45|19|3|36|9",
    "Brand#23|MED BOX",
    "300",
    "Brand#12|Brand#23|Brand#34|1|10|20",
    "forest|1994-01-01|CANADA",
    "SAUDI ARABIA",
    "13|31|23|29|30|18|17",
];

/// The values for `:1`, `:2` and so on of a query numbered from 1 to 22.
pub fn parameters(number: u8, scale: f64, seed: Option<u64>) -> Vec<String> {
    let mut values = match seed {
        // A generator for each query, so that its values do not depend on which others run.
        Some(seed) => Draw(Rng::with_seed(seed ^ (u64::from(number) << 56))).query(number),
        None => VALIDATION[usize::from(number) - 1].split('|').map(String::from).collect(),
    };
    if number == 11 {
        values.push(format!("{:.10}", 0.0001 / scale));
    }
    values
}

struct Draw(Rng);

impl Draw {
    fn query(&mut self, number: u8) -> Vec<String> {
        let lists = Distributions::static_default();
        match number {
            1 => vec![self.number(60..=120)],
            2 => vec![self.number(1..=50), self.part_type().1, self.one(lists.regions())],
            3 => vec![self.one(lists.market_segments()), format!("1995-03-{:02}", self.0.u32(1..=31))],
            4 | 15 => vec![self.month(0..=57)],
            5 => vec![self.one(lists.regions()), self.year()],
            6 => vec![self.year(), format!("0.0{}", self.number(2..=9)), self.number(24..=25)],
            7 => self.distinct(2, lists.nations().get_values()),
            8 => {
                let (nations, at) = (lists.nations(), self.0.u32(0..25) as usize);
                // The running weights of the nations are their regions' keys.
                let region = lists.regions().get_value(nations.get_weight(at) as usize);
                vec![nations.get_value(at).into(), region.into(), self.one(lists.part_types())]
            }
            9 => vec![self.one(lists.part_colors())],
            10 => vec![self.month(1..=24)],
            11 | 21 => vec![self.one(lists.nations())],
            12 => [self.distinct(2, lists.ship_modes().get_values()), vec![self.year()]].concat(),
            13 => [["special", "pending", "unusual", "express"], ["packages", "requests", "accounts", "deposits"]]
                .map(|words| self.distinct(1, &words))
                .concat(),
            14 => vec![self.month(0..=59)],
            16 => [vec![self.brand(), self.part_type().0], self.distinct(8, &Vec::from_iter(1..=50))].concat(),
            17 => vec![self.brand(), self.one(lists.part_containers())],
            18 => vec![self.number(312..=315)],
            19 => [[(); 3].map(|()| self.brand()), [1..=10, 10..=20, 20..=30].map(|range| self.number(range))].concat(),
            20 => vec![self.one(lists.part_colors()), self.year(), self.one(lists.nations())],
            _ => self.distinct(7, &Vec::from_iter(10..=34)),
        }
    }

    fn number(&mut self, range: RangeInclusive<u32>) -> String {
        self.0.u32(range).to_string()
    }

    fn one(&mut self, list: &Distribution) -> String {
        self.distinct(1, list.get_values()).concat()
    }

    fn distinct(&mut self, count: usize, list: &[impl ToString]) -> Vec<String> {
        let mut left: Vec<_> = list.iter().collect();
        // Drawn as u32, because a usize would be drawn differently on another word size.
        (0..count).map(|_| left.swap_remove(self.0.u32(0..left.len() as u32) as usize).to_string()).collect()
    }

    /// The first day of a month, counted from January 1993.
    fn month(&mut self, range: RangeInclusive<u32>) -> String {
        let month = self.0.u32(range);
        format!("{}-{:02}-01", 1993 + month / 12, month % 12 + 1)
    }

    fn year(&mut self) -> String {
        format!("{}-01-01", self.number(1993..=1997))
    }

    fn brand(&mut self) -> String {
        format!("Brand#{}{}", self.number(1..=5), self.number(1..=5))
    }

    /// A type's first two words, and its last.
    fn part_type(&mut self) -> (String, String) {
        let whole = self.one(Distributions::static_default().part_types());
        let (start, last) = whole.rsplit_once(' ').unwrap_or_default();
        (start.into(), last.into())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn drawn(number: u8) -> BTreeSet<Vec<String>> {
        (0..2000).map(|seed| parameters(number, 1.0, Some(seed))).collect()
    }

    #[test]
    fn draws_cover_the_specified_ranges_and_no_more() {
        let ends = |number| {
            let all = drawn(number);
            (all.len(), all.first().unwrap().join("|"), all.last().unwrap().join("|"))
        };
        assert_eq!(ends(4), (58, "1993-01-01".into(), "1997-10-01".into()));
        assert_eq!(ends(6), (80, "1993-01-01|0.02|24".into(), "1997-01-01|0.09|25".into()));
        assert_eq!(ends(10), (24, "1993-02-01".into(), "1995-01-01".into()));
        assert_eq!(ends(14), (60, "1993-01-01".into(), "1997-12-01".into()));
        assert!(drawn(22).iter().all(|codes| BTreeSet::from_iter(codes).len() == 7));
        let places: BTreeSet<_> = drawn(8).iter().map(|values| values[..2].join(" in ")).collect();
        assert_eq!(places.len(), 25);
        assert!(["BRAZIL in AMERICA", "IRAN in MIDDLE EAST", "RUSSIA in EUROPE"].iter().all(|p| places.contains(*p)));
    }

    #[test]
    fn a_seed_always_gives_the_same_values() {
        assert_eq!(parameters(19, 1.0, Some(7)).join("|"), "Brand#55|Brand#21|Brand#51|5|11|20");
        for number in 1..=22 {
            assert_eq!(parameters(number, 1.0, Some(7)).len(), parameters(number, 1.0, None).len());
        }
    }
}
