//! The options of a pick by index, which a TOML file and `wayworld pick` have under the same names.
// Doc comments on the enums would end up in the JSON Schema.
#![allow(missing_docs)]

use schemars::JsonSchema;
use serde::Deserialize;
use wayworld::collection::{IndexMode, IndexSafety, Rounding};

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Round {
    Floor,
    #[serde(rename = "round")]
    Nearest,
    Ceil,
    Buckets,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    Listed,
    Reversed,
    Lightest,
    Heaviest,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Outside {
    Ignore,
    Clamp,
    Tile,
    Wrap,
}

/// Builds an index mode from the options. By default a value outside `range` is clamped, and with
/// no range an index past the entries picks nothing. A layer without a `range` is given one when it
/// is scattered.
pub fn index_mode(
    range: Option<[f64; 2]>,
    round: Option<Round>,
    order: Option<Order>,
    outside: Option<Outside>,
) -> IndexMode {
    let mode = IndexMode::default()
        .with_by_weight(matches!(order, Some(Order::Lightest | Order::Heaviest)))
        .with_reversed(matches!(order, Some(Order::Reversed | Order::Heaviest)))
        .with_safety(match outside.or(range.map(|_| Outside::Clamp)) {
            None | Some(Outside::Ignore) => IndexSafety::Ignore,
            Some(Outside::Clamp) => IndexSafety::Clamp,
            Some(Outside::Tile) => IndexSafety::Tile,
            Some(Outside::Wrap) => IndexSafety::Wrap,
        });
    let rounding = match round {
        Some(Round::Floor) => Rounding::Floor,
        Some(Round::Nearest) => Rounding::Round,
        Some(Round::Ceil) => Rounding::Ceil,
        None | Some(Round::Buckets) => Rounding::Buckets,
    };
    range.map_or(mode, |[min, max]| mode.with_remap(min, max, rounding))
}
