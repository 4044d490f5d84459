//! A DataImage: a virtual CD that is inserted, changed or ejected while its server is off.

use pyrite_api_spec::wire::{Node, VirtualMedia};
use pyrite_provisioner::{Call, ops};
use serde_json::Value;

use crate::crd::{DataImageError, DataImageStatus};
use crate::host::draft::{Draft, Flow, Halt, known, write};
use crate::host::lifecycle::power::is_off;
use crate::host::resources::{Freshness, section, status_write};
use crate::host::{Fact, Step};
use crate::object::meta;
use crate::seam::Kind;
use crate::validate;

const KIND: Kind = Kind::DATA_IMAGE;

enum Drive {
    AsWanted,
    /// It must change, and cannot while the server runs.
    InUse,
    Failed(String),
}

impl Draft<'_> {
    /// Goes on once the server, which is off, has the disc that it should have.
    pub fn require_data_image(&mut self, node: &Node) -> Flow<()> {
        let Some(resource) = self.resource(KIND, Freshness::Live)? else { return Ok(()) };
        self.own(KIND, resource, &self.seen.raw)?;
        if !self.hold(KIND, resource)? {
            return Ok(());
        }
        if let Some(waiting) = ops::occupation(node) {
            return self.wait_for(waiting);
        }
        if self.serve_data_image(node, resource)? {
            Ok(())
        } else {
            self.wait_for("the DataImage, whose status says what failed")
        }
    }

    /// Holds a new DataImage, and lets a deleted one go as soon as that disturbs nothing.
    pub fn sync_data_image(&mut self) -> Flow<()> {
        let Some(resource) = self.resource(KIND, Freshness::Cached)? else { return Ok(()) };
        self.own(KIND, resource, &self.seen.raw)?;
        if !self.hold(KIND, resource)? || !meta::is_terminating(resource) {
            return Ok(());
        }
        if self.is_detached() || self.status.provisioning.id.is_empty() {
            return self.let_go(KIND, resource);
        }
        match self.usable_node()?.filter(|node| ops::occupation(node).is_none()) {
            Some(node) => self.serve_data_image(node, resource).map(drop),
            None => Ok(()),
        }
    }

    /// Whether the drive is as it should be.
    fn serve_data_image(&mut self, node: &Node, resource: &Value) -> Flow<bool> {
        if self.is_backing_off(resource) {
            return Ok(false);
        }
        let old: DataImageStatus = section(resource, "status").unwrap_or_default();
        let mut new = old.clone();
        let verdict = match self.look_at_drive(node, resource, &mut new.attached_image.url)? {
            Ok(call) if new == old => {
                // An earlier operator's eject could still take the new disc out.
                if matches!(call, Call::InsertDisc(..)) && !self.memory.seen_on {
                    self.await_last_operator(self.seen.grace_ends)?;
                }
                return Err(self.change_disc(call));
            }
            Ok(_) => None,
            Err(verdict) => Some(verdict),
        };
        match &verdict {
            Some(Drive::Failed(_) | Drive::AsWanted)
                if meta::is_terminating(resource) && new.attached_image.url.is_empty() =>
            {
                self.memory.disc_sent = None;
                return self.let_go(KIND, resource).map(|()| true);
            }
            Some(Drive::Failed(why)) => {
                new.error = DataImageError {
                    count: old.error.count.saturating_add(1),
                    message: self.redact(why),
                };
                self.memory.disc_sent = None;
                self.back_off(resource);
            }
            Some(Drive::AsWanted) => {
                new.error = DataImageError::default();
                self.memory.disc_sent = None;
                self.memory.backoffs.remove(meta::uid(resource));
            }
            Some(Drive::InUse) | None => {}
        }
        if new != old {
            new.last_reconciled = Some(self.time());
            return write(status_write(KIND, resource, &old, &new));
        }
        Ok(matches!(verdict, Some(Drive::AsWanted)))
    }

    /// Corrects `attached`, and gives the next call or why there is none.
    fn look_at_drive(
        &self,
        node: &Node,
        resource: &Value,
        attached: &mut String,
    ) -> Flow<Result<Call, Drive>> {
        let (uuid, url) = (node.status.uuid, resource["spec"]["url"].as_str().unwrap_or_default());
        let wanted = if meta::is_terminating(resource) { "" } else { url };
        let failed = |why: String| Ok(Err(Drive::Failed(why)));
        if let Some(fault) =
            validate::data_image_faults(resource).first().filter(|_| !wanted.is_empty())
        {
            return failed(fault.to_string());
        }
        let drives = match known(self.seen.facts.media.as_ref(), || Fact::Media(uuid))? {
            Ok(drives) => drives,
            Err(why) => return failed(format!("The virtual media cannot be read: {why}")),
        };
        let is_full = |drive: &&VirtualMedia| drive.inserted == Some(true);
        let discs: Vec<_> = drives
            .iter()
            .filter(is_full)
            .map(|it| it.image.as_deref().unwrap_or_default())
            .collect();
        match (&self.memory.disc_sent, &node.status.last_error) {
            (Some(_), Some(why)) => return failed(why.clone()),
            (Some(sent), None) if !sent.is_empty() && discs.is_empty() => {
                return failed("The BMC did not insert the disc".into());
            }
            (Some(sent), None) => attached.clone_from(sent),
            (None, _) if discs.is_empty() => attached.clear(),
            (None, _) if discs.contains(&url) => url.clone_into(attached),
            (None, _) => {}
        }
        // Ironic may serve its own copy under this name, which does not tell what it was made from.
        let is_unrecorded = self.memory.disc_sent.is_none()
            && attached.is_empty()
            && discs.iter().any(|disc| disc.contains(&format!("cdrom-{uuid}")));
        let call = match attached.is_empty() && !is_unrecorded {
            _ if attached == wanted && !is_unrecorded => return Ok(Err(Drive::AsWanted)),
            _ if self.is_running() && !is_off(node) => return Ok(Err(Drive::InUse)),
            true => Call::InsertDisc(uuid, wanted.into()),
            false => Call::EjectDisc(uuid),
        };
        match self.refusal(&call) {
            Some(why) => failed(format!("Ironic would not {call}: {why}")),
            None => Ok(Ok(call)),
        }
    }

    fn change_disc(&mut self, call: Call) -> Halt {
        self.memory.disc_sent = Some(match &call {
            Call::InsertDisc(_, url) => url.clone(),
            _ => String::new(),
        });
        Halt::Step(Step::Ironic(call))
    }
}
