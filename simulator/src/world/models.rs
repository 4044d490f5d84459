//! Kinds of hardware that many servers share, and checking what a server is declared to be.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use pyrite_api_spec::admin::ServerSpec;

use super::World;
use super::bios::Registry;
use super::inventory::{self, is_hardware_address};
use crate::Error;

/// The name and the text of each bundled model. Its first line says what it is.
pub const MODELS: [(&str, &str); 4] = [
    ("arm", include_str!("../../models/arm.yaml")),
    ("gpu", include_str!("../../models/gpu.yaml")),
    ("nvme-only", include_str!("../../models/nvme-only.yaml")),
    ("raid-fc", include_str!("../../models/raid-fc.yaml")),
];

/// A declaration that has been checked, with what it refers to.
#[derive(Clone)]
pub struct Hardware {
    pub model: Option<Arc<Hardware>>,
    pub registry: Option<Arc<Registry>>,
    pub spec: ServerSpec,
}

pub type Models = BTreeMap<String, Arc<Hardware>>;

#[expect(clippy::expect_used, reason = "the files are fixed, and a test inspects each")]
static BUNDLED: LazyLock<Models> = LazyLock::new(|| {
    let read = |text| {
        let spec = pyrite_lab_file::model(text).map_err(Error::Invalid)?;
        model(spec.unwrap_or_default())
    };
    MODELS.map(|(name, text)| (name.to_owned(), read(text).expect("the model is sound"))).into()
});

fn checked(spec: ServerSpec) -> Result<Hardware, Error> {
    if let Some(index) = spec.nics.iter().flatten().position(|nic| !is_hardware_address(&nic.mac)) {
        return Err(Error::field(&format!("nics[{index}].mac"), "write it like 02:00:00:00:00:01"));
    }
    spec.inventory.iter().try_for_each(|it| inventory::check(&it.value()))?;
    let registry = spec.bios_registry.as_ref().map(|it| Registry::read(&it.value()));
    Ok(Hardware { model: None, registry: registry.transpose()?.map(Arc::new), spec })
}

fn model(spec: ServerSpec) -> Result<Arc<Hardware>, Error> {
    let own = [
        ("id", spec.id.is_some()),
        ("model", spec.model.is_some()),
        ("bmc.address", spec.bmc.address.is_some()),
        ("power", spec.power.is_some()),
    ];
    match own.into_iter().find(|(_, is_given)| *is_given) {
        Some((key, _)) => Err(Error::field(key, "goes on a server, and not in a model")),
        None => checked(spec).map(Arc::new),
    }
}

impl World {
    pub(super) fn add_models(
        &mut self,
        models: &BTreeMap<String, ServerSpec>,
    ) -> Result<(), Error> {
        for (name, spec) in models {
            let model =
                model(spec.clone()).map_err(|it| it.within(format_args!("models.{name}")))?;
            self.models.insert(name.clone(), model);
        }
        Ok(())
    }

    pub(super) fn hardware(&mut self, spec: ServerSpec) -> Result<Hardware, Error> {
        let hardware = checked(spec)?;
        let Some(name) = &hardware.spec.model else { return Ok(hardware) };
        let model = self.models.get(name).or_else(|| BUNDLED.get(name)).cloned();
        let choices =
            || self.models.keys().chain(BUNDLED.keys()).collect::<std::collections::BTreeSet<_>>();
        let model = model.ok_or_else(|| Error::unknown("model", name, choices()))?;
        // A snapshot then has it as it was, whatever a later release bundles.
        self.models.insert(name.clone(), Arc::clone(&model));
        Ok(Hardware { model: Some(model), ..hardware })
    }
}
