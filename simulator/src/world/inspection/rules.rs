//! Runs the inspection rules on a node.

use std::cmp::Reverse;

use pyrite_api_spec::fields::{NodeField, RuleField as F};
use serde_json::Value;

use super::Findings;
use super::budget::Budget;
use super::clauses::{Operator, Signature, action_of, operator_of};
use super::template::Scope;
use crate::resource::{Id, Record, is_given};
use crate::world::World;

pub struct Run<'a> {
    pub world: &'a mut World,
    pub id: Id,
    /// The node as the actions so far have left it.
    pub node: Record<NodeField>,
    pub findings: &'a mut Findings,
    pub budget: Budget,
}

impl World {
    /// What earlier actions did stays done if a later one fails the inspection.
    pub(in crate::world) fn apply_inspection_rules(
        &mut self,
        id: Id,
        findings: &mut Findings,
    ) -> Result<(), String> {
        let mut rules = self.tables.inspection_rules.ids();
        rules.retain(|&rule| self.tables.inspection_rules[rule][F::Phase] == "main");
        if rules.is_empty() {
            return Ok(());
        }
        rules
            .sort_by_key(|&rule| Reverse(self.tables.inspection_rules[rule][F::Priority].as_i64()));
        let node = self.nodes[id].record.clone();
        let mut run = Run { world: self, id, node, findings, budget: Budget::default() };
        let outcome = rules.into_iter().try_for_each(|rule| {
            let rule = run.world.tables.inspection_rules[rule].clone();
            run.apply(&rule).map_err(|reason| format!("rule {}: {reason}", rule.uuid()))
        });
        let node = run.node;
        self.update_node(id, node).map_err(|refusal| refusal.sentence).and(outcome)
    }
}

/// One `None` for a clause without a loop. An object is a loop of one item.
fn rounds(clause: &Value) -> Vec<Option<&Value>> {
    match &clause["loop"] {
        none if !is_given(none) => vec![None],
        Value::Array(items) => items.iter().map(Some).collect(),
        item => vec![Some(item)],
    }
}

impl Run<'_> {
    fn apply(&mut self, rule: &Record<F>) -> Result<(), String> {
        let clauses = |field| rule[field].as_array().into_iter().flatten();
        for condition in clauses(F::Conditions) {
            if !self.check(condition)? {
                return Ok(());
            }
        }
        for clause in clauses(F::Actions) {
            let action = action_of(clause).ok_or("it has an unknown action")?;
            for item in rounds(clause) {
                let args = self.arguments(&action.signature(), clause, item, false)?;
                self.act(action, &args).map_err(|reason| format!("{action}: {reason}"))?;
            }
        }
        Ok(())
    }

    fn check(&mut self, condition: &Value) -> Result<bool, String> {
        let (operator, inverted) = operator_of(condition).ok_or("it has an unknown operator")?;
        let multiple = condition["multiple"].as_str().unwrap_or("any");
        let mut verdict = multiple == "all";
        for item in rounds(condition) {
            let missing_is_null = operator == Operator::IsEmpty;
            let args = self.arguments(&operator.signature(), condition, item, missing_is_null)?;
            let holds = operator.holds(&args, item.is_some(), &mut self.budget);
            let holds = holds.map_err(|reason| format!("{operator}: {reason}"))? != inverted;
            verdict = match multiple {
                "first" if holds => return Ok(true),
                "all" => verdict && holds,
                "last" => holds,
                _ => verdict || holds,
            };
        }
        Ok(verdict)
    }

    fn arguments(
        &mut self,
        signature: &Signature,
        clause: &Value,
        item: Option<&Value>,
        missing_is_null: bool,
    ) -> Result<Value, String> {
        let (node, findings, budget) = (&self.node, &*self.findings, &mut self.budget);
        signature.arguments(
            &clause["args"],
            &mut Scope { node, findings, item, missing_is_null, budget },
        )
    }
}
