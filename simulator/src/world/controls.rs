//! How Ironic gets at a server's BMC on a client's behalf.

use http::StatusCode;
use pyrite_api_spec::admin::Server;
use uuid::Uuid;

use super::World;
use crate::refusal::{Refusable, Refusal};
use crate::resource::Id;

/// What an interface speaks to the BMC.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Protocol {
    #[default]
    None,
    Ipmi,
    Redfish,
}

impl Protocol {
    pub fn of(interface: &str) -> Self {
        match interface {
            "ipmitool" => Self::Ipmi,
            _ if interface.contains("redfish") => Self::Redfish,
            _ => Self::None,
        }
    }
}

impl World {
    pub fn new_uuid(&mut self) -> Uuid {
        self.uuids.uuid()
    }

    /// A node's server, if its BMC answers and takes the login. Otherwise Ironic answers 500.
    pub fn through_bmc(&mut self, id: Id) -> Refusable<&mut Server> {
        self.reach_bmc(id).map_err(|reason| {
            let sentence = format!("The driver of node {} failed: {reason}.", self.nodes[id].uuid);
            Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, sentence)
        })?;
        Ok(&mut self.servers[self.nodes[id].server].shown)
    }
}
