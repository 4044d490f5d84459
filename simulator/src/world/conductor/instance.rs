//! What a node holds of its instance: the image, the way to deploy it, the lessee and the traits.

use pyrite_api_spec::fields::{NodeField as F, TargetField, TemplateField};
use serde_json::Value;
use uuid::Uuid;

use super::step_lists::Stepped;
use crate::resource::{Id, is_given};
use crate::world::node::Node;
use crate::world::{World, locate_image};

/// Where `autodetect` is remembered while a real deploy interface stands in for it.
const ORIGINAL_INTERFACE: &str = "original_deploy_interface";
const AUTOMATIC_LESSEE: &str = "automatic_lessee";
const WHOLE_DISK: &str = "is_whole_disk_image";

impl Node {
    pub(super) fn instance_has(&self, key: &str) -> bool {
        is_given(&self.record[F::InstanceInfo][key])
    }

    /// The deploy interface, with `autodetect` resolved.
    pub fn deploy_method(&self) -> &str {
        let has = |key| self.instance_has(key);
        let is_live = || has("boot_iso") || (has("kernel") && has("ramdisk"));
        match self.interface(F::DeployInterface) {
            "autodetect" if has("ironic_ramdisk_deploy") && is_live() => "ramdisk",
            "autodetect" => "direct",
            chosen => chosen,
        }
    }

    pub(super) fn detect_deploy_interface(&mut self) {
        if self.interface(F::DeployInterface) == "autodetect" {
            self.record.set(F::DeployInterface, self.deploy_method().to_owned());
            self.note(ORIGINAL_INTERFACE, "autodetect");
        }
    }

    pub(super) fn restore_deploy_interface(&mut self) {
        if let Some(original) = self.record.remove_entry(F::DriverInternalInfo, ORIGINAL_INTERFACE)
        {
            self.record.set(F::DeployInterface, original);
        }
    }

    /// `None` if there is no image, or only Glance could tell.
    pub fn is_whole_disk(&self) -> Result<Option<bool>, String> {
        if !self.instance_has("image_source") {
            return Ok(None);
        }
        let info = &self.record[F::InstanceInfo];
        let source = info["image_source"].as_str().unwrap_or_default();
        let scheme = source.split_once(':').map(|(scheme, _)| scheme.to_ascii_lowercase());
        let is_whole_disk = match scheme.as_deref() {
            _ if self.instance_has("image_type") => info["image_type"] != "partition",
            Some("glance") => return Ok(None),
            _ if Uuid::try_parse(source).is_ok() => return Ok(None),
            Some("oci") => true,
            Some("http" | "https" | "file") => {
                !self.instance_has("kernel") && !self.instance_has("ramdisk")
            }
            _ => return Err("image_source is no UUID, and no http, file or oci URL".into()),
        };
        Ok(Some(is_whole_disk))
    }

    /// Notes whether the image is a whole disk. False if that cannot be told.
    pub(super) fn classify_image(&mut self) -> Result<bool, String> {
        let Some(is_whole_disk) = self.is_whole_disk()? else { return Ok(false) };
        self.note(WHOLE_DISK, is_whole_disk);
        self.put(
            F::InstanceInfo,
            "image_type",
            if is_whole_disk { "whole-disk" } else { "partition" },
        );
        Ok(true)
    }

    /// Whether the conductor fetches the image, and gives the agent a copy.
    fn downloads_image(&self) -> bool {
        let places = [F::InstanceInfo, F::DriverInfo];
        let named = places.map(|field| self.record.entry(field, "image_download_source"));
        named.into_iter().flatten().find(|source| !source.is_empty()) == Some("local")
    }

    pub(super) fn lease_to_project(&mut self) {
        let project = self.record.entry(F::InstanceInfo, "project_id").map(str::to_owned);
        if let Some(project) = project.filter(|_| self.record[F::Lessee].is_null()) {
            self.record.set(F::Lessee, project);
            self.note(AUTOMATIC_LESSEE, true);
        }
    }
}

impl World {
    /// Works out where the agent is to get the image that it writes.
    pub(super) fn resolve_image(&mut self, id: Id) -> Result<(), String> {
        let node = &mut self.nodes[id];
        if node.deploy_method() != "direct" {
            return Ok(());
        }
        let source = node.record.entry(F::InstanceInfo, "image_source").unwrap_or_default();
        let found = locate_image(&self.settings, source)?;
        if *node.noted(WHOLE_DISK) == false && !node.instance_has("root_gb") {
            return Err("a partition image needs root_gb in instance_info".into());
        }
        if node.downloads_image() {
            // Ironic writes all three back, as null where none was given.
            for key in ["image_checksum", "image_os_hash_algo", "image_os_hash_value"] {
                node.put(F::InstanceInfo, key, node.record[F::InstanceInfo][key].clone());
            }
        } else {
            node.put(F::InstanceInfo, "image_source", found.clone());
        }
        node.put(F::InstanceInfo, "image_url", found);
        Ok(())
    }

    /// The conductor downloads these itself, so their URLs stay as they were given.
    pub(super) fn fetch_live_image(&self, id: Id) -> Result<(), String> {
        let node = &self.nodes[id];
        let keys: &[_] =
            if node.instance_has("boot_iso") { &["boot_iso"] } else { &["kernel", "ramdisk"] };
        let mut urls = keys.iter().filter_map(|key| node.record.entry(F::InstanceInfo, key));
        urls.try_for_each(|url| locate_image(&self.settings, url).map(drop))
    }

    /// Refuses `instance_info.traits` that the node lacks.
    pub fn check_instance_traits(&self, id: Id) -> Result<(), String> {
        let record = &self.nodes[id].record;
        let wanted = &record[F::InstanceInfo]["traits"];
        if !is_given(wanted) {
            return Ok(());
        }
        let wanted =
            wanted.as_array().ok_or("traits in instance_info must be a list of strings")?;
        let own = record[F::Traits].as_array().map(Vec::as_slice).unwrap_or_default();
        match wanted.iter().find(|name| !own.contains(name)) {
            Some(name) => Err(format!("instance_info has the trait {name}, which the node lacks")),
            None => Ok(()),
        }
    }

    /// The steps of the deploy templates that `instance_info.traits` names.
    pub(super) fn template_steps(&self, id: Id) -> Vec<Value> {
        let wanted = self.nodes[id].record[F::InstanceInfo]["traits"].as_array();
        let templates = self.tables.templates.rows().values();
        let named = templates
            .filter(|row| wanted.is_some_and(|all| all.contains(&row[TemplateField::Name])));
        named.filter_map(|row| row[TemplateField::Steps].as_array()).flatten().cloned().collect()
    }

    pub(super) fn remove_volume_targets(&mut self, id: Id) {
        self.tables.targets.remove_all_with(TargetField::NodeUuid, self.nodes[id].record.uuid());
    }

    pub(super) fn forget_instance(&mut self, id: Id) {
        if let Some(allocation) = self.allocation_of(id) {
            self.remove_allocation(allocation);
        }
        let fields = [F::InstanceInfo, F::InstanceUuid, F::InstanceName];
        self.nodes.update(id, |record| fields.into_iter().for_each(|field| record.clear(field)));
        self.forget_steps(id, Stepped::Deploy);
        let node = &mut self.nodes[id];
        if *node.noted(AUTOMATIC_LESSEE) == true {
            node.record.clear(F::Lessee);
        }
        node.forget(&[AUTOMATIC_LESSEE, WHOLE_DISK, "root_uuid_or_disk_id", "deploy_boot_mode"]);
        self.servers[node.server].shown.iso = None;
    }
}
