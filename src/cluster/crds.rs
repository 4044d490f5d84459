//! Reading CustomResourceDefinitions, and having a cluster serve them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use futures::future::try_join_all;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition as Crd;
use kube::api::{Api, ObjectMeta, Patch, PatchParams};
use kube::runtime::wait::{await_condition, conditions::is_crd_established};
use kube::{Client, ResourceExt};
use pyrite_simulator::process::read_text;
use serde_json::{Value, json};

/// By name.
pub struct Crds {
    ours: BTreeMap<String, Crd>,
    given: BTreeMap<String, Crd>,
}

impl Crds {
    /// Ours, and those in these files or folders.
    pub fn read(paths: &[PathBuf]) -> anyhow::Result<Self> {
        let mut given = BTreeMap::new();
        for path in paths {
            let found = read_all(path).with_context(|| format!("--crds {}", path.display()))?;
            given.extend(found.into_iter().map(|crd| (crd.name_any(), crd)));
        }
        let ours = pyrite_operator::crd::definitions().into_iter().map(|it| (it.name_any(), it));
        Ok(Self { ours: ours.filter(|(name, _)| !given.contains_key(name)).collect(), given })
    }

    pub fn given(&self) -> Vec<Crd> {
        self.given.values().cloned().collect()
    }

    /// Returns once all are served. Ours do not replace what the cluster has.
    pub async fn install(&self, client: &Client, is_our_cluster: bool) -> anyhow::Result<()> {
        let api = Api::<Crd>::all(client.clone());
        let install = async |name: &String, crd: &Crd| {
            if self.given.contains_key(name) || api.get_metadata_opt(name).await?.is_none() {
                api.patch(name, &PatchParams::apply("pyrite").force(), &Patch::Apply(crd)).await?;
            }
            let served = await_condition(api.clone(), name, is_crd_established()).await?;
            match served.filter(|_| is_our_cluster) {
                Some(served) => backdate(&api, &served).await,
                None => Ok(()),
            }
        };
        let all = self.ours.iter().chain(&self.given).map(async |(name, crd)| {
            install(name, crd).await.with_context(|| format!("cannot install the CRD {name}"))
        });
        try_join_all(all).await.map(drop)
    }
}

/// For five seconds after a CRD is established, the API server holds each creation for two, so that
/// its replicas can catch up. Ours has none.
async fn backdate(api: &Api<Crd>, crd: &Crd) -> anyhow::Result<()> {
    let mut conditions = json!(crd)["status"]["conditions"].take();
    for condition in conditions.as_array_mut().into_iter().flatten() {
        condition["lastTransitionTime"] = "2000-01-01T00:00:00Z".into();
    }
    let patch = Patch::Merge(json!({"status": {"conditions": conditions}}));
    Ok(api.patch_status(&crd.name_any(), &PatchParams::default(), &patch).await.map(drop)?)
}

fn read_all(path: &Path) -> anyhow::Result<Vec<Crd>> {
    let mut found = Vec::new();
    if path.is_dir() {
        let mut files: Vec<_> =
            path.read_dir()?.map(|it| Ok(it?.path())).collect::<std::io::Result<_>>()?;
        files.retain(|it| {
            it.extension().is_some_and(|it| it == "yaml" || it == "yml" || it == "json")
        });
        files.sort();
        for file in files {
            found.extend(read_file(&file).with_context(|| file.display().to_string())?);
        }
    } else {
        found = read_file(path)?;
    }
    ensure!(!found.is_empty(), "it has no CustomResourceDefinition");
    Ok(found)
}

/// Other objects are passed over, since a folder of CRDs often has a kustomization too.
fn read_file(path: &Path) -> anyhow::Result<Vec<Crd>> {
    let text = read_text(path)?;
    let documents: Vec<Value> = serde_saphyr::from_multiple_with_options(
        &text,
        pyrite_simulator::process::yaml_options(&text),
    )?;
    let objects = documents.iter().flat_map(|it| match it["items"].as_array() {
        Some(items) => items.as_slice(),
        None => std::slice::from_ref(it),
    });
    objects.filter(|it| it["kind"] == "CustomResourceDefinition").map(definition).collect()
}

/// Without what the cluster that it may have been saved from has added.
fn definition(object: &Value) -> anyhow::Result<Crd> {
    let Crd { metadata, spec, .. } = serde_json::from_value(object.clone())?;
    let ObjectMeta { name: name @ Some(_), labels, annotations, .. } = metadata else {
        bail!("a CustomResourceDefinition has no metadata.name");
    };
    let metadata = ObjectMeta { name, labels, annotations, ..ObjectMeta::default() };
    Ok(Crd { metadata, spec, status: None })
}
