//! The planner's costs, freed of what would mislead.

use crate::plan::JoinMethod;
use crate::plan::flat::Flat;
use crate::{Op, Plan};

/// Added to the cost on both sides, in units of about one page read in sequence: two pages fetched at random, and a
/// bit. A look-up that costs one more page is then no regression.
const FLOOR: f64 = 10.0;

/// Platforms whose unit of cost is a second on some old machine, in which that floor is [`FLOOR_IN_SECONDS`].
const IN_SECONDS: [&str; 2] = ["sqlserver", "synapse"];
const FLOOR_IN_SECONDS: f64 = 0.01;

/// What a planner adds to the cost of an operator that a setting disables and that it cannot do without.
const DISABLED_PENALTY: f64 = 1e10;

pub(super) fn floor(plan: &Plan) -> f64 {
    if IN_SECONDS.contains(&&*plan.platform) { FLOOR_IN_SECONDS } else { FLOOR }
}

pub(super) fn total(plan: &Plan) -> Option<f64> {
    plan.cost().map(|cost| cost % ceiling(plan))
}

/// The penalty, in a plan that bears one. It shows as a start-up cost just past a multiple of it.
fn ceiling(plan: &Plan) -> f64 {
    let is_penalty = |cost: f64| cost >= DISABLED_PENALTY && cost % DISABLED_PENALTY < DISABLED_PENALTY / 100.0;
    let is_penalised = plan.nodes().any(|node| node.estimate.startup_cost.is_some_and(is_penalty));
    if is_penalised { DISABLED_PENALTY } else { f64::INFINITY }
}

/// Each node's own cost over all its loops. A planner prints one loop's cost, and charges the rest to the parent.
pub(super) fn by_node(plan: &Plan, flat: &Flat) -> Vec<f64> {
    let ceiling = ceiling(plan);
    let cost = |id: usize| flat[id].estimate.cost.unwrap_or(0.0) % ceiling;
    let mut loops = vec![1.0; flat.ids().len()];
    let own_cost = |id: usize| {
        let mut own = (cost(id) - flat.children(id).map(cost).sum::<f64>()).max(0.0);
        let sides = flat.join_sides(id).filter(|_| flat[id].join_method == Some(JoinMethod::NestedLoop));
        for child in flat.children(id) {
            let most_loops = match sides {
                _ if flat[child].correlated => f64::INFINITY,
                Some((outer, inner)) if inner == child && flat[child].op != Op::Materialize => {
                    flat[outer].estimate.rows.unwrap_or(1.0)
                }
                _ => 1.0,
            };
            let repeats = if cost(child) > 0.0 { (own / cost(child)).min(most_loops - 1.0).max(0.0) } else { 0.0 };
            own -= repeats * cost(child);
            loops[child] = loops[id] * (1.0 + repeats);
        }
        own * loops[id]
    };
    flat.ids().map(own_cost).collect()
}
