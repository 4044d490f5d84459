//! Reading JSON into the CRDs' types, with the field at fault if that fails.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub type Unreadable = serde_path_to_error::Error<serde_json::Error>;

/// Not a generic function, which would be compiled in the caller's crate.
pub trait Readable: DeserializeOwned {
    /// Gives the path of the first key that the type lacks, too.
    fn read_strictly(value: &Value) -> Result<(Self, Option<String>), Unreadable>;
}

macro_rules! readable {
    ($($name:ident,)*) => {$(
        impl Readable for super::$name {
            fn read_strictly(value: &Value) -> Result<(Self, Option<String>), Unreadable> {
                read_strictly(value)
            }
        }
    )*};
}

readable! {
    BMCEventSubscriptionSpec,
    BMCEventSubscriptionStatus,
    BareMetalHost,
    BareMetalHostSpec,
    BareMetalHostStatus,
    DataImageSpec,
    DataImageStatus,
    HardwareDataSpec,
    HardwareDetails,
    HostClaimSpec,
    HostFirmwareComponentsSpec,
    HostFirmwareComponentsStatus,
    HostFirmwareSettingsSpec,
    HostFirmwareSettingsStatus,
    HostNetworkAttachmentSpec,
    HostUpdatePolicySpec,
    MachineDeploymentSpec,
    MachineSetSpec,
    MachineSpec,
    PreprovisioningImageSpec,
    PreprovisioningImageStatus,
}

impl<T: Readable> Readable for Option<T> {
    fn read_strictly(value: &Value) -> Result<(Self, Option<String>), Unreadable> {
        match value {
            Value::Null => Ok((None, None)),
            _ => T::read_strictly(value).map(|(read, unknown)| (Some(read), unknown)),
        }
    }
}

pub fn read<T: Readable>(value: &Value) -> Result<T, Unreadable> {
    // Keeping track of the path costs more than the reading, so only a failure pays for it.
    T::deserialize(value).or_else(|_| T::read_strictly(value).map(|(read, _)| read))
}

fn read_strictly<T: DeserializeOwned>(value: &Value) -> Result<(T, Option<String>), Unreadable> {
    let mut unknown = None;
    let note: &mut dyn FnMut(serde_ignored::Path) = &mut |path| {
        // The library marks each optional field on the way with a question mark.
        unknown.get_or_insert_with(|| path.to_string().replace(".?", ""));
    };
    let read =
        serde_path_to_error::deserialize(serde_ignored::Deserializer::new(value, &mut &mut *note));
    read.map(|read| (read, unknown))
}

/// Like [`Readable::read_strictly`], for the text of an annotation.
pub fn read_text<T: Readable>(text: &str) -> Result<(T, Option<String>), String> {
    let value = serde_json::from_str(text).map_err(|error| error.to_string())?;
    T::read_strictly(&value).map_err(|error| error.to_string())
}

/// The API server admits an object without a `spec`, which reads as an empty one.
pub fn parse<T: Readable>(object: &Value) -> Result<T, Unreadable> {
    match object {
        Value::Object(fields) if !fields.contains_key("spec") => {
            let mut whole = object.clone();
            whole["spec"] = json!({});
            read(&whole)
        }
        _ => read(object),
    }
}
