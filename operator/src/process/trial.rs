//! `--dry-run --once`: whether the operator could work here, and what it would do.

use std::sync::Arc;

use super::crds::{self, Verdict};
use super::gate::Gate;
use super::{Process, role};
use crate::Environment;
use crate::runtime::{Survey, survey};
use crate::seam::SystemClock;

/// Each check is what was found if it will do, and else why not. `None` was not got to.
#[derive(Default)]
pub struct Trial {
    pub crds: Option<Result<String, String>>,
    pub role: Option<Result<String, String>>,
    pub ironic: Option<Result<String, String>>,
    pub survey: Option<Survey>,
}

impl Process {
    pub async fn try_once(self) -> Trial {
        let mut trial = Trial::default();
        let crds = trial.crds.insert(match crds::check(&self.discovery).await {
            Verdict::Usable => Ok("they have all that pyrite needs".into()),
            Verdict::Unchecked(why) => Ok(format!("but they are not checked: {why}")),
            Verdict::NotYet(why) | Verdict::Unusable(why) => Err(why),
        });
        if crds.is_err() {
            return trial;
        }
        let lacking = role::lacking(&self.discovery, &self.settings).await;
        trial.role = Some(match lacking.as_deref() {
            Ok([]) => Ok("this account may do all that pyrite would".into()),
            Ok(grants) => {
                let grants: Vec<_> = grants.iter().map(ToString::to_string).collect();
                Err(format!("this account may not {}", grants.join(", ")))
            }
            Err(error) => Err(format!("it cannot be checked: {error}")),
        });
        // A watch that is forbidden would be waited for.
        if !lacking.is_ok_and(|grants| !grants.iter().any(role::Grant::is_read)) {
            return trial;
        }
        let gate = Gate::new(true);
        let environment = Environment {
            cluster: gate.before_cluster(self.cluster),
            ironic: gate.before_ironic(self.ironic),
            clock: Arc::new(SystemClock),
        };
        let survey = survey(environment, self.settings).await;
        trial.ironic = Some(match &survey {
            Ok(survey) => Ok(format!("pyrite would speak API {} to it", survey.version)),
            Err(error) => Err(error.to_string()),
        });
        Trial { survey: survey.ok(), ..trial }
    }
}
