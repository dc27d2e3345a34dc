//! A large file without its plans, which stay on disk so that memory does not grow with them.

use std::io::{self, BufRead};
use std::ops::Range;
use std::sync::Arc;

use bstr::io::BufReadExt;
use memchr::{memchr2, memchr3};

use super::stored::{self, InFile, Writer};
use crate::read::benchbox;

/// Reads a range of a file's bytes.
pub type Fetch = Arc<dyn Fn(Range<u64>) -> io::Result<String> + Send + Sync>;

/// The file's JSON, with a number in the place of each plan that was left out.
pub(super) struct Outline {
    pub json: Vec<u8>,
    plans: Vec<InFile>,
}

impl Outline {
    /// planscope writes each plan on a line of its own.
    pub fn of_run(mut file: impl BufRead, fetch: &Fetch) -> io::Result<Self> {
        const KEY: &[u8] = b"      \"plan\": ";
        let (mut outline, mut position) = (Self { json: Vec::new(), plans: Vec::new() }, 0);
        file.for_byte_line_with_terminator(|line| {
            position += line.len() as u64;
            match line.strip_circumfix(KEY, b"\n") {
                Some(plan @ [b'{', .., b'}']) => {
                    outline.json.extend(KEY);
                    let writer = Writer::Planscope { tree_bytes: stored::tree_bytes(plan) };
                    outline.leave(fetch, position - 1 - plan.len() as u64..position - 1, writer);
                }
                _ => outline.json.extend(line),
            }
            Ok(true)
        })?;
        Ok(outline)
    }

    /// BenchBox's plans are the objects at one depth. Those that it says it could not capture stay in the outline.
    pub fn of_benchbox_plans(mut file: impl BufRead, fetch: &Fetch) -> io::Result<Self> {
        const PLAN_DEPTH: isize = 4;
        let mut outline = Self { json: Vec::new(), plans: Vec::new() };
        let (mut depth, mut in_string, mut plan_start, mut position, mut at) = (0, false, 0, 0, 0);
        loop {
            let (chunk, mut copied) = (file.fill_buf()?, 0);
            if chunk.is_empty() {
                return Ok(outline);
            }
            let next =
                |rest, in_string| if in_string { memchr2(b'"', b'\\', rest) } else { memchr3(b'"', b'{', b'}', rest) };
            while let Some(found) = chunk.get(at..).and_then(|rest| next(rest, in_string)) {
                at += found + 1;
                match chunk[at - 1] {
                    b'\\' => at += 1,
                    b'"' => in_string = !in_string,
                    b'{' => {
                        depth += 1;
                        if depth == PLAN_DEPTH {
                            plan_start = outline.json.len() + at - 1 - copied;
                        }
                    }
                    _ => {
                        if depth == PLAN_DEPTH {
                            outline.json.extend(&chunk[copied..at]);
                            copied = at;
                            outline.leave_if_whole(fetch, plan_start, position + at as u64);
                        }
                        depth -= 1;
                    }
                }
            }
            outline.json.extend(&chunk[copied..]);
            let length = chunk.len();
            // An escaped character may be the next chunk's first.
            (position, at) = (position + length as u64, at.saturating_sub(length));
            file.consume(length);
        }
    }

    /// Takes out the BenchBox plan that the outline holds from `start` on, and that ends at `end` of the file.
    fn leave_if_whole(&mut self, fetch: &Fetch, start: usize, end: u64) {
        if benchbox::is_whole(&self.json[start..]) {
            let length = self.json.drain(start..).len();
            self.leave(fetch, end - length as u64..end, Writer::Benchbox);
        }
    }

    fn leave(&mut self, fetch: &Fetch, bytes: Range<u64>, writer: Writer) {
        self.json.extend(format!("{}\n", self.plans.len()).bytes());
        self.plans.push(InFile { fetch: fetch.clone(), bytes, writer });
    }

    /// The plan that a piece of the outline stands for, if it is a number.
    pub fn plan(&self, json: &str) -> Option<InFile> {
        self.plans.get(json.parse::<usize>().ok()?).cloned()
    }
}
