//! The API server that `tests/run` starts. Namespaces are left behind; it is thrown away.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use futures::StreamExt;
use futures::stream::BoxStream;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::api::{Api, Patch, PatchParams};
use kube::config::Kubeconfig;
use kube::runtime::wait::{await_condition, conditions};
use kube::{Config, ResourceExt};
use pyrite_operator::crd;
use pyrite_operator::seam::{Cluster, Failure, Object, Request, Selection, WatchEvent};
use tokio::sync::OnceCell;
use tokio::time::timeout;

use super::{Action, Backend, Lab};
use crate::kubernetes::Kubernetes;

/// The garbage collector hears of a new CRD only at its next discovery.
const PATIENCE: Duration = Duration::from_secs(120);

impl Backend for Kubernetes {
    type Watch = BoxStream<'static, WatchEvent>;

    async fn call(&self, request: Request) -> Result<Object, Failure> {
        self.seam.call(request).await
    }

    async fn act(&self, action: Action) -> Result<(), Failure> {
        Kubernetes::act(self, &action).await.map(drop)
    }

    fn watch(&self, selection: Selection) -> Self::Watch {
        self.seam.watch(selection)
    }

    async fn next(&self, watch: &mut Self::Watch) -> WatchEvent {
        timeout(PATIENCE, watch.next()).await.expect("no event came").unwrap()
    }
}

pub async fn lab() -> Lab<Kubernetes> {
    static CRDS: OnceCell<()> = OnceCell::const_new();

    let path = std::env::var("PYRITE_TEST_KUBECONFIG").expect("use tests/run");
    let kubeconfig = Kubeconfig::read_from(path).unwrap();
    let mut config = Config::from_custom_kubeconfig(kubeconfig, &Default::default()).await.unwrap();
    config.proxy_url = None;
    CRDS.get_or_init(|| install_crds(config.clone())).await;
    let namespace = format!("conformance-{:x}", RandomState::new().hash_one(()));
    Lab::new(Kubernetes::new(config).unwrap(), namespace).await
}

async fn install_crds(config: Config) {
    let api = Api::<CustomResourceDefinition>::all(config.try_into().unwrap());
    for crd in crd::definitions() {
        let (name, params) = (crd.name_any(), PatchParams::apply("pyrite-tests").force());
        api.patch(&name, &params, &Patch::Apply(crd)).await.unwrap();
        let established = await_condition(api.clone(), &name, conditions::is_crd_established());
        timeout(PATIENCE, established).await.unwrap().unwrap();
    }
}
