//! BMCEventSubscriptions. The BMC's list is read before each change, so that a crash between
//! subscribing and storing the ID does not subscribe twice.

use pyrite_api_spec::wire::{Node, Subscription};
use pyrite_provisioner::{Call, ops};
use serde_json::Value;

use crate::crd::{BMCEventSubscriptionSpec as Spec, BMCEventSubscriptionStatus as Status};
use crate::host::draft::{Draft, Flow, Halt, known};
use crate::host::inputs::secrets::{BadInput, Checked, Hold, checked, text};
use crate::host::resources::{section, status_write};
use crate::host::{Fact, Step};
use crate::object::meta;
use crate::seam::{Kind, Timer, Wake};
use crate::validate;

const KIND: Kind = Kind::SUBSCRIPTION;

impl Draft<'_> {
    pub fn sync_subscriptions(&mut self) -> Flow<()> {
        for name in &self.seen.facts.subscriptions {
            let Some(object) = self.object(KIND, name)? else { continue };
            if !meta::has_finalizer(object, meta::finalizer_of(KIND))
                && self.seen.now < self.seen.grace_ends
            {
                self.memory.new_subscriptions.insert(meta::uid(object).into());
            }
            if meta::host_of(KIND, object) != Some(self.key()) || !self.hold(KIND, object)? {
                continue;
            }
            let old: Status = section(object, "status").unwrap_or_default();
            let new = match self.serve_subscription(object, &old.subscription_id)? {
                None => continue,
                Some(Ok(id)) if id.is_empty() && meta::is_terminating(object) => {
                    return self.let_go(KIND, object);
                }
                Some(Ok(subscription_id)) => Status { subscription_id, error: String::new() },
                Some(Err(BadInput(why))) => Status { error: self.redact(&why), ..old.clone() },
            };
            if new != old {
                self.try_write(status_write(KIND, object, &old, &new))?;
            }
        }
        Ok(())
    }

    /// The ID that the BMC has for it, which is empty if there is none. `None` while it must wait.
    fn serve_subscription(
        &mut self,
        object: &Value,
        stored: &str,
    ) -> Flow<Option<Result<String, BadInput>>> {
        let is_deleted = meta::is_terminating(object);
        let id = match &self.memory.subscribed {
            Some((uid, id)) if stored.is_empty() && uid == meta::uid(object) => id.clone(),
            _ => stored.to_owned(),
        };
        if !is_deleted && (!id.is_empty() || self.is_terminating()) {
            return Ok(Some(Ok(id)));
        }
        let Some(node) = self.usable_node()? else {
            return Ok(match self.is_detached() {
                _ if is_deleted
                    && id.is_empty()
                    && (self.is_detached() || self.status.provisioning.id.is_empty()) =>
                {
                    Some(Ok(id))
                }
                true => {
                    Some(Err(BadInput("The host is detached, so its BMC is left alone".into())))
                }
                false => None,
            });
        };
        if node.status.reservation.is_some()
            || ops::Activity::of(&node.status).is_some() && !self.is_terminating()
            || self.is_backing_off(object)
        {
            return Ok(None);
        }
        let may_be_on_its_way = id.is_empty()
            && self.seen.now < self.seen.grace_ends
            && !self.memory.new_subscriptions.contains(meta::uid(object));
        if may_be_on_its_way && self.is_unlisted(node, object)? {
            self.side_wake = self.side_wake.or_sooner(Wake::At(self.seen.grace_ends, Timer::Work));
            return Ok(None);
        }
        self.ask_bmc(node, object, id).map(Some)
    }

    fn ask_bmc(&mut self, node: &Node, object: &Value, id: String) -> Checked<String> {
        let (uuid, is_deleted) = (node.status.uuid, meta::is_terminating(object));
        let spec: Spec = section(object, "spec").unwrap_or_default();
        let headers = match is_deleted {
            true => Vec::new(),
            false => checked!(self.headers(object, &spec)?),
        };
        let listed = match known(self.seen.facts.bmc_subscriptions.as_ref(), || {
            Fact::BmcSubscriptions(uuid)
        })? {
            Ok(listed) => listed,
            Err(_) if is_deleted && id.is_empty() => return Ok(Ok(id)),
            Err(why) => {
                return self
                    .bmc_failure(object, format!("The BMC's subscriptions cannot be read: {why}"));
            }
        };
        let found = self.entry_for(object, &id, listed)?;
        let call = match (found, is_deleted) {
            (None, true) => return Ok(Ok(String::new())),
            (Some(found), false) => return Ok(Ok(found.id.clone())),
            (Some(found), true) => Call::Unsubscribe(uuid, found.id.clone()),
            (None, false) => Call::Subscribe {
                node: uuid,
                destination: spec.destination,
                context: spec.context,
                headers,
            },
        };
        if let Some(why) = self.refusal(&call) {
            return self.bmc_failure(object, format!("Ironic could not {call}: {why}"));
        }
        // The reconcile fills in the ID when Ironic answers.
        self.memory.subscribed =
            (!is_deleted).then(|| (meta::uid(object).to_owned(), String::new()));
        Err(Halt::Step(Step::Ironic(call)))
    }

    fn is_unlisted(&self, node: &Node, object: &Value) -> Flow<bool> {
        let listed = known(self.seen.facts.bmc_subscriptions.as_ref(), || {
            Fact::BmcSubscriptions(node.status.uuid)
        })?;
        let Ok(listed) = listed else { return Ok(false) };
        Ok(self.entry_for(object, "", listed)?.is_none())
    }

    fn bmc_failure(&mut self, object: &Value, why: String) -> Checked<String> {
        self.back_off(object);
        Ok(Err(BadInput(why)))
    }

    /// The entry with this ID, or a like one that no other object has.
    fn entry_for<'l>(
        &self,
        object: &Value,
        id: &str,
        listed: &'l [Subscription],
    ) -> Flow<Option<&'l Subscription>> {
        let spec: Spec = section(object, "spec").unwrap_or_default();
        let mut ids = Vec::new();
        for name in &self.seen.facts.subscriptions {
            let other =
                self.object(KIND, name)?.filter(|other| meta::uid(other) != meta::uid(object));
            ids.extend(
                other
                    .and_then(|other| other["status"]["subscriptionID"].as_str())
                    .map(String::from),
            );
        }
        let is_alike = |it: &Subscription| {
            it.destination.as_deref() == Some(&spec.destination)
                && it.context.as_deref().unwrap_or_default() == spec.context
        };
        Ok(listed.iter().find(|it| it.id == id || is_alike(it) && !ids.contains(&it.id)))
    }

    /// Checks the subscription's input, and gives a header for each key of its Secret.
    fn headers(&mut self, object: &Value, spec: &Spec) -> Checked<Vec<(String, String)>> {
        const FIELD: &str = "spec.httpHeadersRef";
        if let Some(fault) = validate::subscription_faults(object).first() {
            return Ok(Err(BadInput(fault.to_string())));
        }
        let Some(reference) = &spec.http_headers_ref else { return Ok(Ok(Vec::new())) };
        let secret = self.secret(FIELD, &reference.name, Hold::Watch)?;
        let headers = secret.and_then(|secret| {
            let names = secret["data"].as_object().into_iter().flat_map(|data| data.keys());
            names
                .map(|name| Ok((name.clone(), text(secret, FIELD, &[name])?.unwrap_or_default())))
                .collect()
        });
        if headers.is_err() {
            self.side_wake = Wake::Soon;
        }
        Ok(headers)
    }
}
