//! What `--dry-run --once` prints, and how it ends.

use std::collections::BTreeSet;

use anyhow::anyhow;
use pyrite_operator::process::{Survey, Trial};

use crate::table::aligned;
use crate::{Failure, print};

pub fn report(trial: &Trial) -> Result<(), Failure> {
    let checks = [("CRDs", &trial.crds), ("Role", &trial.role), ("Ironic", &trial.ironic)];
    print(&aligned(checks.map(|(name, check)| {
        let (verdict, detail) = match check {
            Some(Ok(found)) => ("will do", found.as_str()),
            Some(Err(why)) => ("WILL NOT DO", why.as_str()),
            None => ("not checked", ""),
        };
        vec![name.into(), verdict.into(), detail.into()]
    })))?;
    let Some(survey) = &trial.survey else {
        return Err(Failure::Run(anyhow!("no host could be looked at")));
    };
    let harmful = survey.steps.iter().filter(|it| it.harm.is_some());
    let harmed = harmful.map(|it| (it.kind, &it.object)).collect::<BTreeSet<_>>().len();
    print(&format!("{}\nHosts looked at: {}\n", table(survey), survey.hosts))?;
    match (harmed, survey.unseen.len()) {
        (0, 0) => print("Nothing harmful is planned.\n"),
        (0, unseen) => Err(Failure::Run(anyhow!("the plan is incomplete for {unseen} of them"))),
        (harmed, _) => Err(Failure::Run(anyhow!("harm is planned for {harmed} of them"))),
    }
}

fn table(survey: &Survey) -> String {
    let planned = survey.steps.iter().map(|it| {
        [
            it.harm.clone().unwrap_or_default(),
            it.kind.name.into(),
            it.object.to_string(),
            it.step.clone(),
        ]
    });
    let unseen = survey.unseen.iter().map(|(kind, object, why)| {
        [
            "unknown".into(),
            kind.name.into(),
            object.to_string(),
            format!("not be able to tell: {why}"),
        ]
    });
    let (harmful, harmless): (Vec<_>, Vec<_>) = planned.partition(|row| !row[0].is_empty());
    let rows: Vec<_> = harmful.into_iter().chain(unseen).chain(harmless).collect();
    if rows.is_empty() {
        return String::new();
    }
    let heading = ["HARM", "KIND", "OBJECT", "PYRITE WOULD"].map(String::from);
    format!("\n{}", aligned([heading].into_iter().chain(rows).map(Vec::from)))
}
