//! What takes the place of one value or name.

use sha2::{Digest, Sha256};

use super::vocabulary::is_common;

/// Letters for each word of a name. Two of a thousand names then meet in one schema of six hundred.
const NAME_LETTERS: usize = 6;

/// Letters for a string, and digits for a number. What matters is that one value differs from the one it replaced.
const TEXT_LETTERS: usize = 8;
const NUMBER_DIGITS: u32 = 8;

pub(super) struct StandIns {
    key: [u8; 32],
    pub hides_names: bool,
}

impl StandIns {
    pub fn new(key: &str, hides_names: bool) -> Self {
        Self { key: Sha256::digest(key).into(), hides_names }
    }

    /// Equal for two files exactly when their stand-ins agree.
    pub fn id(&self) -> String {
        self.letters("id", if self.hides_names { "names" } else { "literals" }, TEXT_LETTERS)
    }

    /// A string's content. One that is a number stays one, since engines print `'5'::numeric` for `5`.
    pub fn text(&self, text: &str) -> String {
        let digits = text.strip_prefix('-').unwrap_or(text);
        if digits.starts_with(|c: char| c.is_ascii_digit()) && digits.parse::<f64>().is_ok() {
            text[..text.len() - digits.len()].to_owned() + &self.number(digits)
        } else {
            self.letters("text", text, TEXT_LETTERS)
        }
    }

    pub fn number(&self, digits: &str) -> String {
        let least = 10_u64.pow(NUMBER_DIGITS - 1);
        (least + self.hash("number", digits) % (9 * least)).to_string()
    }

    /// A name, word by word. Names that begin with the same words still do, and a word with a digit still has one,
    /// which is how a table's partitions are recognised.
    pub fn name(&self, name: &str) -> String {
        if !self.hides_names || name.split(' ').all(is_common) {
            return name.to_owned();
        }
        let (mut so_far, mut words) = (0, Vec::new());
        for word in name.to_lowercase().split('_') {
            let chained = format!("{so_far} {word}");
            so_far = self.hash("name", &chained);
            let digit = word.contains(|c: char| c.is_ascii_digit()).then(|| (so_far % 10).to_string());
            words.push(self.letters("word", &chained, NAME_LETTERS) + &digit.unwrap_or_default());
        }
        words.join("_")
    }

    pub fn query_id(&self, id: &str) -> String {
        if self.hides_names { self.letters("query", id, TEXT_LETTERS) } else { id.to_owned() }
    }

    fn letters(&self, kind: &str, text: &str, count: usize) -> String {
        let places = std::iter::successors(Some(self.hash(kind, text)), |rest| Some(rest / 26));
        places.take(count).map(|rest| char::from(b'a' + (rest % 26) as u8)).collect()
    }

    /// Only a part of the digest is ever shown, so it cannot be extended without the key.
    fn hash(&self, kind: &str, text: &str) -> u64 {
        let digest = Sha256::new().chain_update(self.key).chain_update(kind).chain_update([0]).chain_update(text);
        digest.finalize().iter().take(8).fold(0, |hash, &byte| hash << 8 | u64::from(byte))
    }
}
