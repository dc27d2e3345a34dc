//! Every page's commands, run in order in a copy of the example. docs/architecture.md says how to write them.

use std::fs;
use std::path::Path;

use planscope_testkit::Postgres;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};

use super::{EXAMPLE, pages, shell};
use crate::support::{Outcome, Project, repository};

/// The manual's PostgreSQL database, which a scratch one stands in for.
const POSTGRES: &str = "postgresql://localhost/library";

struct Block {
    fence: String,
    text: String,
}

/// A page's code blocks. A command within a sentence counts as a block that is not run.
fn blocks(page: &str) -> Vec<Block> {
    let mut events = Parser::new_ext(page, Options::ENABLE_TABLES);
    let mut blocks = Vec::new();
    while let Some(event) = events.next() {
        match event {
            Event::Start(Tag::CodeBlock(kind)) => {
                let fence = if let CodeBlockKind::Fenced(fence) = kind { fence.to_string() } else { String::new() };
                let text = events.by_ref().map_while(|event| match event {
                    Event::Text(text) => Some(text.to_string()),
                    _ => None,
                });
                blocks.push(Block { fence, text: text.collect() });
            }
            Event::Code(code) => blocks.push(Block { fence: "sh not-run".into(), text: code.to_string() }),
            _ => {}
        }
    }
    blocks
}

impl Block {
    /// Each command, with its output if the block shows output.
    fn commands(&self) -> Vec<(String, Option<String>)> {
        let text = format!("\n{}", self.text.replace("\\\n", ""));
        if self.fence.starts_with("console") {
            let parts = text.split("\n$ ").skip(1).map(|part| part.split_once('\n').unwrap_or((part, "")));
            parts.map(|(command, shown)| (command.into(), Some(shown.trim_end().into()))).collect()
        } else {
            text.lines().filter(|line| !line.is_empty()).map(|line| (line.into(), None)).collect()
        }
    }
}

/// `…` in `shown` stands for any text.
fn shows(shown: &str, printed: &str) -> bool {
    let Some((start, rest)) = shown.split_once('…') else { return shown == printed };
    let Some(printed) = printed.strip_prefix(start) else { return false };
    (0..=printed.len()).filter_map(|skipped| printed.get(skipped..)).any(|printed| shows(rest, printed))
}

/// Somebody who follows one page.
struct Reader {
    project: Project,
    postgres: Option<Postgres>,
    ran: usize,
    faults: Vec<String>,
}

impl Reader {
    fn follow(&mut self, block: &Block) {
        match block.fence.split(' ').collect::<Vec<_>>()[..] {
            ["sh" | "console"] if self.has_engines_for(block) => {
                block.commands().iter().for_each(|(command, shown)| self.run(command, shown.as_deref()));
            }
            ["sh" | "console", "not-run"] => block.commands().iter().for_each(|(command, _)| self.parse(command)),
            ["sql" | "toml", file] => self.project.write(file, &block.text),
            ["sh" | "console" | "text" | "yaml" | "python"] => {}
            _ => self.faults.push(format!("the fence `{}` does not say how to test\n{}", block.fence, block.text)),
        }
    }

    fn has_engines_for(&self, block: &Block) -> bool {
        (!block.text.contains(POSTGRES) || self.postgres.is_some())
            && (!block.text.contains("duckdb") || planscope_testkit::duckdb().is_some())
    }

    fn run(&mut self, command: &str, shown: Option<&str>) {
        let url = self.postgres.as_ref().map_or("", |postgres| &postgres.url);
        let script = command.replace(POSTGRES, url).replace("cargo run --release --", "planscope");
        let script = script.replace(&format!("cd {EXAMPLE}"), "true");
        let outcome = Outcome::from(shell(&self.project, &format!("exec 2>&1; {script}")).output().unwrap());
        let (status, printed) = (outcome.status, outcome.stdout.trim_end());
        if status != i32::from(command.contains("# exits 1")) || shown.is_some_and(|shown| !shows(shown, printed)) {
            self.faults.push(format!("$ {command}\n{printed}\n(exit status {status})"));
        }
        self.ran += 1;
    }

    /// A trailing `--help` has the command line read the arguments, and do nothing else.
    fn parse(&mut self, command: &str) {
        if let Some(arguments) = command.rsplit(" | ").next().unwrap().strip_prefix("planscope ") {
            let output = self.project.command(arguments).arg("--help").output().unwrap();
            if !output.status.success() {
                self.faults.push(format!("$ {command}\n{}", Outcome::from(output).stderr));
            }
        }
    }
}

#[test]
fn every_command_ends_and_prints_as_its_page_says() {
    let setup = repository().join(EXAMPLE).join("README.md");
    let blocks_of = |path: &Path| blocks(&fs::read_to_string(path).unwrap());
    let (mut ran, mut faults) = (0, Vec::new());
    for page in pages().iter().filter(|page| **page != setup) {
        let own = blocks_of(page);
        let uses = |database: &str| own.iter().any(|block| block.text.contains(database));
        let postgres = uses(POSTGRES).then(Postgres::new).flatten();
        let mut reader = Reader { project: Project::copy_of(EXAMPLE), postgres, ran: 0, faults: Vec::new() };
        blocks_of(&setup).iter().chain(&own).for_each(|block| reader.follow(block));
        ran += reader.ran;
        faults.extend(reader.faults.iter().map(|fault| format!("{}\n{fault}", page.display())));
    }
    assert!(ran > 0 && faults.is_empty(), "{}", faults.join("\n\n"));
}
