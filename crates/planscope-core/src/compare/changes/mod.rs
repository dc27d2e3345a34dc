//! What differs between two aligned plans, each thing said once.

mod conditions;
mod joins;
mod operators;
mod ranking;
mod scans;
mod tables;

use super::partitions::Families;
use super::view::View;
use super::{Change, ChangeKind, Pair, Verdict};
use crate::Node;

/// Fewer loops than this may be the workers of a parallel plan.
const MANY_LOOPS: f64 = 10.0;

/// One event, as one sentence.
#[derive(Default)]
struct Event {
    subject: String,
    clauses: Vec<String>,
    /// Each kind that the event is of, with what stood before and stands now.
    kinds: Vec<(ChangeKind, Pair<Option<String>>)>,
    table: Option<String>,
    /// The nodes whose work it explains.
    nodes: Pair<Vec<usize>>,
}

impl Event {
    fn new(subject: impl Into<String>, nodes: Pair<Vec<usize>>) -> Self {
        Self { subject: subject.into(), nodes, ..Self::default() }
    }

    fn says(&mut self, kind: ChangeKind, clause: impl Into<String>, values: Pair<Option<String>>) {
        self.clauses.push(clause.into());
        self.kinds.push((kind, values));
    }
}

/// Which plan has something that the other lacks.
#[derive(Clone, Copy, PartialEq)]
enum Only {
    Before,
    After,
}

impl Only {
    const EITHER: [Self; 2] = [Self::After, Self::Before];

    /// The side on which a flag holds, unless both agree.
    fn with(flags: Pair<bool>) -> Option<Self> {
        flags.differs().then_some(if flags.after { Self::After } else { Self::Before })
    }

    fn pick<T>(self, lost: T, gained: T) -> T {
        if self == Self::Before { lost } else { gained }
    }

    fn of<T>(self, pair: Pair<T>) -> T {
        self.pick(pair.before, pair.after)
    }

    fn other(self) -> Self {
        self.pick(Self::After, Self::Before)
    }

    /// A pair with `value` on this side, and nothing on the other.
    fn holding<T: Default>(self, value: T) -> Pair<T> {
        match self {
            Self::Before => Pair { before: value, after: T::default() },
            Self::After => Pair { before: T::default(), after: value },
        }
    }
}

/// Two aligned plans, and the events found so far.
struct Differ<'a> {
    views: Pair<&'a View<'a>>,
    families: Families<'a>,
    verdict: Verdict,
    across_platforms: bool,
    events: Vec<Event>,
}

/// What is known about two plans before their changes are.
#[derive(Clone, Copy)]
pub(super) struct Known {
    /// The verdict by work or cost alone.
    pub verdict: Verdict,
    pub across_platforms: bool,
    pub same_physical_fingerprint: bool,
}

/// Every change, the one that explains the most work first.
pub(super) fn between<'a>(views: Pair<&'a View<'a>>, known: Known) -> Vec<Change> {
    let mut differ = Differ {
        views,
        families: Families::new(views),
        verdict: known.verdict,
        across_platforms: known.across_platforms,
        events: Vec::new(),
    };
    differ.access_paths();
    differ.partitions();
    differ.tables();
    let is_reordered = differ.joins();
    if !known.across_platforms {
        differ.ctes();
        differ.correlation();
        differ.parallelism();
        differ.conditions(is_reordered);
        differ.operator_details();
    }
    differ.operators();
    if !known.across_platforms {
        if differ.events.is_empty() && !known.same_physical_fingerprint {
            differ.any_difference();
        }
        differ.spills();
        // Another value or more rows are no other plan, and matter only as the reason for a verdict.
        if known.verdict != Verdict::Unchanged {
            differ.values();
            differ.work_shifts();
        }
    }
    differ.ranked()
}

impl<'a> Differ<'a> {
    fn pairs(&self) -> impl Iterator<Item = Pair<usize>> + use<'a> {
        self.views.before.pairs().map(|(before, after)| Pair { before, after })
    }

    fn nodes(&self, ids: Pair<usize>) -> Pair<&'a Node> {
        self.views.zip(ids).map(|(view, id)| view.flat.node(id))
    }

    /// An event about a pair of nodes, with nothing said yet.
    fn about(&self, ids: Pair<usize>) -> Event {
        let nodes = self.views.zip(ids).map(|(view, id)| view.with_helpers(id));
        Event { table: self.nodes(ids).after.table.clone(), ..Event::new(self.views.after.name(ids.after), nodes) }
    }

    /// An event about a node of one plan.
    fn about_one(&self, only: Only, id: usize) -> Event {
        let view = only.of(self.views);
        Event { table: view.flat[id].table.clone(), ..Event::new(view.name(id), only.holding(vec![id])) }
    }

    /// Keeps an event, if it has anything to say.
    fn record(&mut self, event: Event) {
        self.events.extend((!event.kinds.is_empty()).then_some(event));
    }

    /// For each node, whether some event explains its work.
    fn explained(&self) -> Pair<Vec<bool>> {
        let mut explained = self.views.map(|view| vec![false; view.twins.len()]);
        for event in &self.events {
            event.nodes.before.iter().for_each(|&id| explained.before[id] = true);
            event.nodes.after.iter().for_each(|&id| explained.after[id] = true);
        }
        explained
    }
}

fn words<T: ToString>(pair: Pair<T>) -> Pair<Option<String>> {
    pair.map(|value| Some(value.to_string()))
}

/// Expressions as a sentence quotes them.
fn quoted(texts: &[impl AsRef<str>]) -> String {
    let texts: Vec<_> = texts.iter().map(AsRef::as_ref).collect();
    if texts.is_empty() { "none".to_owned() } else { crate::words::excerpt(&texts.join(", ")) }
}

/// Says how a node's expressions of one sort changed.
fn became(heading: &str, texts: Pair<&[impl AsRef<str>]>) -> String {
    let mut texts = texts.map(|texts| texts.iter().map(AsRef::as_ref).collect::<Vec<_>>());
    // A long list is cut short, so what did not change must not crowd out what did.
    let shared = texts.before.iter().zip(&texts.after).take_while(|(old, new)| old == new).count();
    if shared < texts.before.len().min(texts.after.len()) {
        texts = texts.map(|mut texts| texts.split_off(shared));
    }
    match (&texts.before[..], &texts.after[..]) {
        ([], new) => format!("{heading} {} is new", quoted(new)),
        (old, []) => format!("{heading} {} is gone", quoted(old)),
        (old, new) => format!("{heading} {} became {}", quoted(old), quoted(new)),
    }
}
