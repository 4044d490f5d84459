//! Other ways in to the API server than the service account of deploy/.

use serde_json::{Value, json};
use tempfile::NamedTempFile;

use super::{Namespace, account, items};

/// The operator's kubeconfig, after a merge patch each of its cluster and its user.
pub fn kubeconfig_with(cluster: Value, user: Value) -> NamedTempFile {
    let usual = std::fs::read(account::kubeconfig()).unwrap();
    let mut config: Value = serde_json::from_slice(&usual).unwrap();
    json_patch::merge(&mut config["clusters"][0]["cluster"], &cluster);
    json_patch::merge(&mut config["users"][0]["user"], &user);
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, config.to_string()).unwrap();
    file
}

/// A service account with the manager role of deploy/ in one namespace, less what is withheld.
pub struct Account {
    pub token: String,
    pub kubeconfig: NamedTempFile,
}

impl Account {
    const NAME: &str = "limited";
    const RBAC: &str = "rbac.authorization.k8s.io/v1";

    /// `withheld` has pairs of a verb and a resource.
    pub async fn create(namespace: &Namespace, withheld: &[(&str, &str)]) -> Self {
        let token = namespace.account(Self::NAME).await;
        Self::grant_all_but(namespace, withheld).await;
        let binding = json!({
            "apiVersion": Self::RBAC, "kind": "RoleBinding",
            "metadata": {"name": Self::NAME, "namespace": namespace.name},
            "roleRef": {"kind": "Role", "name": Self::NAME},
            "subjects": [{"kind": "ServiceAccount", "name": Self::NAME}],
        });
        namespace.apply(binding).await;
        Self { kubeconfig: kubeconfig_with(json!({}), json!({"token": token})), token }
    }

    pub async fn grant_all_but(namespace: &Namespace, withheld: &[(&str, &str)]) {
        let roles = account::deployed(&["ClusterRole"]);
        let is_manager =
            |role: &&Value| role["metadata"]["name"] == "baremetal-operator-manager-role";
        let mut rules = Vec::new();
        for rule in items(&roles.iter().find(is_manager).unwrap()["rules"]) {
            for resource in items(&rule["resources"]) {
                let mut verbs = items(&rule["verbs"]).to_vec();
                verbs.retain(|verb| !withheld.iter().any(|it| verb == it.0 && resource == it.1));
                let groups = &rule["apiGroups"];
                rules.push(json!({"apiGroups": groups, "resources": [resource], "verbs": verbs}));
            }
        }
        let metadata = json!({"name": Self::NAME, "namespace": namespace.name});
        let role =
            json!({"apiVersion": Self::RBAC, "kind": "Role", "metadata": metadata, "rules": rules});
        namespace.apply(role).await;
    }
}
