//! Three hashes that say whether two plans are the same one.

use std::collections::HashMap;

use serde::Serialize;
use sha2::{Digest, Sha256};

use super::flat::Flat;
use super::scope::Scope;
use super::{JoinType, Node, Op, Plan};
use crate::expr::{Canonical, canonical};
use crate::limits::with_deep_stack;

/// SHA-256 digests in hex. None depends on costs, timings, aliases or the format that the plan was printed in.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Fingerprints {
    /// What is computed, with its literals.
    #[serde(rename = "fingerprint")]
    pub logical: String,
    /// What is computed, with literals masked.
    #[serde(rename = "normalized_fingerprint")]
    pub normalized: String,
    /// What is computed and how, with literals masked.
    #[serde(rename = "physical_fingerprint")]
    pub physical: String,
}

impl Plan {
    pub fn fingerprints(&self) -> Fingerprints {
        let mut physical = Sha256::new();
        let [logical, normalized] = self.digests(Some(&mut physical));
        let physical = physical.chain_update(normalized).finalize().into();
        Fingerprints { logical: hex(logical), normalized: hex(normalized), physical: hex(physical) }
    }

    /// The logical fingerprint alone, in half the time.
    pub fn fingerprint(&self) -> String {
        let [logical] = self.digests(None);
        hex(logical)
    }

    fn digests<const N: usize>(&self, physical: Option<&mut Sha256>) -> Digests<N> {
        let flat = Flat::new(self);
        let scope = Scope::new(&flat);
        let names = source_names(&flat, &scope);
        with_deep_stack(|| Walk { flat: &flat, scope: &scope, names: &names, physical }.block(0).digests())
    }
}

/// A digest with literals and, if there are two, one without.
type Digests<const N: usize> = [[u8; 32]; N];

/// Inputs that are joined and filtered. Neither their order nor where each condition is applied changes the result.
#[derive(Default)]
struct Block<const N: usize> {
    inputs: Vec<Digests<N>>,
    conditions: Vec<Canonical>,
}

impl<const N: usize> Block<N> {
    fn digests(mut self) -> Digests<N> {
        if let ([input], []) = (&self.inputs[..], &self.conditions[..]) {
            return *input;
        }
        self.conditions.sort_unstable();
        self.conditions.dedup();
        let mut hasher = Hasher::new();
        hasher.unordered(self.inputs);
        hasher.expressions("where", &self.conditions);
        hasher.finish()
    }
}

/// Feeds the logical digests side by side.
struct Hasher<const N: usize>([Sha256; N]);

impl<const N: usize> Hasher<N> {
    fn new() -> Self {
        Self(std::array::from_fn(|_| Sha256::new()))
    }

    fn word(&mut self, word: &str) {
        self.0.iter_mut().for_each(|sha| feed(sha, word));
    }

    fn expressions(&mut self, heading: &str, expressions: &[Canonical]) {
        for expression in expressions {
            self.word(heading);
            self.0.iter_mut().zip([&expression.exact, &expression.masked]).for_each(|(sha, text)| feed(sha, text));
        }
    }

    fn input(&mut self, digests: Digests<N>) {
        self.0.iter_mut().zip(digests).for_each(|(sha, digest)| sha.update(digest));
    }

    fn unordered(&mut self, mut inputs: Vec<Digests<N>>) {
        for (which, sha) in self.0.iter_mut().enumerate() {
            inputs.sort_unstable_by_key(|digests| digests[which]);
            inputs.iter().for_each(|digests| sha.update(digests[which]));
        }
    }

    fn finish(self) -> Digests<N> {
        self.0.map(|sha| sha.finalize().into())
    }
}

struct Walk<'a, const N: usize> {
    flat: &'a Flat<'a>,
    scope: &'a Scope<'a>,
    names: &'a [String],
    physical: Option<&'a mut Sha256>,
}

impl<const N: usize> Walk<'_, N> {
    fn block(&mut self, id: usize) -> Block<N> {
        let mut block = Block::default();
        self.add(id, &mut block);
        block
    }

    /// Adds a subtree to the block that it belongs to.
    fn add(&mut self, id: usize, block: &mut Block<N>) {
        let (flat, node) = (self.flat, self.flat.node(id));
        if let Some(physical) = self.physical.take() {
            self.note_method(id, physical);
            self.physical = Some(physical);
        }
        for subplan in flat.children(id).filter(|&child| flat[child].is_subplan()) {
            let mut hasher = Hasher::new();
            hasher.word("subquery");
            hasher.input(self.block(subplan).digests());
            block.inputs.push(hasher.finish());
        }
        // A probe applies one arm of its scan's condition.
        let mut conditions = self.spell(id, node.conditions().filter(|_| node.op != Op::IndexProbe));
        let is_inner_join =
            node.op == Op::Join && matches!(node.join_type, None | Some(JoinType::Inner | JoinType::Cross));
        if is_inner_join || node.op == Op::Filter || flat.is_helper(id) {
            flat.inputs(id).for_each(|input| self.add(input, block));
        } else {
            block.inputs.push(self.operator(id, &mut conditions));
        }
        block.conditions.append(&mut conditions);
    }

    /// Hashes an operator and its inputs. An outer or semi join takes its `conditions` in.
    fn operator(&mut self, id: usize, conditions: &mut Vec<Canonical>) -> Digests<N> {
        let (flat, node) = (self.flat, self.flat.node(id));
        let mut hasher = Hasher::new();
        hasher.word(if node.op == Op::Other { &node.name } else { node.op.into() });
        hasher.word(&self.names[id]);
        hasher.word(node.temp_reason.as_deref().unwrap_or_default());
        for (heading, texts, is_set) in [
            ("group", &node.group_keys[..], true),
            ("sort", &node.sort_keys, false),
            ("aggregate", &node.aggregates, true),
            ("project", &node.projections, node.op == Op::Scan),
            ("limit", node.limit.as_slice(), false),
            ("offset", node.offset.as_slice(), false),
        ] {
            let mut expressions = self.spell(id, texts.iter().map(String::as_str));
            if is_set {
                expressions.sort_unstable();
            }
            hasher.expressions(heading, &expressions);
        }

        let mut inputs: Vec<_> = flat.inputs(id).map(|input| self.block(input)).collect();
        inputs.retain(|block| !block.inputs.is_empty());
        if let Some(join_type) = node.join_type {
            if join_type != join_type.leftward() {
                inputs.reverse();
            }
            hasher.word(join_type.leftward().into());
            // A nested loop applies the join's conditions in its inner scan.
            if let Some(inner) = inputs.last_mut().filter(|_| join_type != JoinType::Full) {
                inner.conditions.append(conditions);
            }
        }
        let inputs = inputs.into_iter().map(Block::digests);
        if node.op == Op::Union || node.join_type == Some(JoinType::Full) {
            hasher.unordered(inputs.collect());
        } else {
            inputs.for_each(|input| hasher.input(input));
        }
        hasher.finish()
    }

    /// Feeds the physical digest with how this node does its job.
    fn note_method(&self, id: usize, physical: &mut Sha256) {
        let node = self.flat.node(id);
        // ANALYZE wraps a plan in nodes of its own.
        if node.op == Op::Output {
            return;
        }
        let flags = [node.covering, node.automatic_index, node.partial, node.correlated].map(u8::from);
        physical.update(flags);
        physical.update((node.children.len() as u64).to_le_bytes());
        for word in [
            node.op.into(),
            self.names[id].as_str(),
            node.strategy(),
            node.access.map_or("", Into::into),
            node.index.as_deref().unwrap_or_default(),
            node.join_type.map_or("", Into::into),
            node.join_method.map_or("", Into::into),
            node.distribution.as_deref().unwrap_or_default(),
            node.role.map_or("", Into::into),
        ] {
            feed(physical, word);
        }
        for texts in [&node.where_terms, &node.join_conditions, &node.filters, &node.sort_keys] {
            for expression in self.spell(id, texts.iter().map(String::as_str)) {
                feed(physical, &expression.masked);
            }
            feed(physical, "");
        }
    }

    fn spell<'t>(&self, id: usize, texts: impl Iterator<Item = &'t str>) -> Vec<Canonical> {
        let relation =
            |written: Option<&str>| self.scope.source(self.flat, id, written).map_or("", |at| &self.names[at]);
        texts.map(|text| canonical(text, relation)).collect()
    }
}

impl Node {
    /// The engine's word for an operator, where only that word tells its method: hashed or sorted, whole or in steps.
    pub(crate) fn strategy(&self) -> &str {
        if matches!(self.op, Op::Aggregate | Op::Sort | Op::Materialize | Op::Cte | Op::Other) {
            &self.name
        } else {
            ""
        }
    }
}

impl JoinType {
    /// The same join with its sides exchanged, if that puts the side whose rows are kept on the left.
    pub(crate) fn leftward(self) -> Self {
        match self {
            Self::Right => Self::Left,
            Self::RightSemi => Self::Semi,
            Self::RightAnti => Self::Anti,
            other => other,
        }
    }
}

/// A name for each source that owes nothing to aliases: its table, and a number where the table occurs again.
fn source_names(flat: &Flat, scope: &Scope) -> Vec<String> {
    let mut ctes = HashMap::new();
    let name = |id: usize| match flat.node(id) {
        Node { op: Op::Cte | Op::CteScan, label, .. } => {
            let next = ctes.len();
            format!("cte {}", ctes.entry(label).or_insert(next))
        }
        Node { op: Op::Scan | Op::Modify, table: Some(name), .. }
        | Node { op: Op::Function, label: Some(name), .. } => name.clone(),
        _ => String::new(),
    };
    let mut names: Vec<_> = flat.ids().map(name).collect();

    let mut sources: Vec<_> = flat.ids().filter(|&id| flat[id].is_source()).collect();
    sources.sort_by_key(|&id| &names[id]);
    let repeated: Vec<_> = sources.chunk_by(|&a, &b| names[a] == names[b]).filter(|same| same.len() > 1).collect();
    for same in repeated {
        let mut same = same.to_vec();
        same.sort_by_cached_key(|&id| {
            scope.local_conditions(flat, id).into_iter().map(|condition| condition.masked).collect::<Vec<_>>()
        });
        same.iter().enumerate().for_each(|(occurrence, &id)| names[id] += &format!("#{occurrence}"));
    }
    names
}

fn feed(sha: &mut Sha256, word: &str) {
    sha.update(word);
    // No UTF-8 text holds this byte, so words cannot run together.
    sha.update([0xff]);
}

fn hex(digest: [u8; 32]) -> String {
    let half = |at: usize| u128::from_be_bytes(std::array::from_fn(|byte| digest[at + byte]));
    format!("{:032x}{:032x}", half(0), half(16))
}
