//! The cases of `data/cases.json`: small inputs of kinds that other implementations have got wrong.

use serde_json::Value as Json;

/// Every case whose `op` is this one. There is at least one.
pub fn with_op(op: &str) -> Vec<Json> {
    let all: Vec<Json> = serde_json::from_str(include_str!("../data/cases.json")).expect("the cases are a JSON array");
    let cases: Vec<Json> = all.into_iter().filter(|case| case["op"] == op).collect();
    assert!(!cases.is_empty(), "no case has the op {op}");
    cases
}
