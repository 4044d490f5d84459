//! Rules and waits in a BareMetalHost's terms.

use pyrite_api_spec::admin::HostPhase;
use serde_json::json;
use strum::VariantArray;

use crate::lab::Lab;

async fn wait(lab: &Lab, query: &str) -> crate::lab::Reply {
    lab.send("GET", &format!("/admin/wait?{query}&timeout=0s"), "").await.unwrap()
}

#[tokio::test]
async fn each_phase_is_the_work_of_its_verb_and_of_no_other() {
    let lab = Lab::after(&[]);
    let delay = |phase| lab.rule(json!({"phase": phase}), json!({"delay": "1s"}));
    let rules: Vec<_> = HostPhase::VARIANTS.iter().map(delay).collect();
    let hits = || rules.iter().map(|it| lab.get(it).body["hits"].as_u64().unwrap()).collect();
    for (verb, expected) in [
        ("manage", Some(HostPhase::Registering)),
        ("inspect", Some(HostPhase::Inspecting)),
        ("clean", Some(HostPhase::Preparing)),
        ("provide", None),
        ("active", Some(HostPhase::Provisioning)),
        ("service", Some(HostPhase::Servicing)),
        ("deleted", Some(HostPhase::Deprovisioning)),
        ("manage", None),
        ("provide", None),
    ] {
        let (before, seq): (Vec<_>, _) = (hits(), lab.sim.journal_after(0).len());
        lab.run(verb);
        let after: Vec<_> = hits();
        for (place, phase) in HostPhase::VARIANTS.iter().enumerate() {
            let is_it = expected == Some(*phase);
            assert_eq!(after[place] - before[place], u64::from(is_it), "{phase} at {verb}");
            let met = wait(&lab, &format!("node=a&phase={phase}&after={seq}")).await.status;
            assert_eq!(met == 200, is_it, "the wait for {phase} at {verb}");
        }
    }
}

#[tokio::test]
async fn a_cleaning_that_is_tried_again_is_still_deprovisioning_after_a_snapshot() {
    let lab = Lab::after(&["manage", "provide", "active"]);
    let erase = json!({"phase": "deprovisioning", "step": "erase_devices_metadata"});
    let failure = lab.rule(erase, json!({"fail": "a disk hangs"}));
    lab.run("deleted");
    assert_eq!(lab.state(), "clean failed");
    lab.delete(&failure).expect(204);
    lab.sim.restore(&lab.sim.snapshot().unwrap()).unwrap();
    lab.delete("/v1/nodes/a/maintenance").expect(202);
    lab.run("manage");
    lab.hold("provide", json!({"phase": "deprovisioning"}));
    wait(&lab, "node=a&phase=deprovisioning").await.expect(200);
    wait(&lab, "node=a&phase=provisioning").await.refused(408, "`phase` has not been met");
}

#[tokio::test]
async fn a_host_stands_for_the_node_that_metal3_names_after_it() {
    let lab = Lab::new("");
    lab.rule(json!({"host": "lab/w-*", "phase": "registering"}), json!({"pause": true}));
    for name in ["lab~w-0", "other~w-0"] {
        lab.enroll(name, json!({}));
        let path = format!("/v1/nodes/{name}/states/provision");
        lab.call("PUT", &path, json!({"target": "manage"})).expect(202);
    }
    lab.idle();
    wait(&lab, "host=lab/w-0&phase=registering").await.expect(200);
    wait(&lab, "host=other/w-0&state=manageable").await.expect(200);

    wait(&lab, "host=w-0").await.refused(400, "namespace/name");
    for (when, why) in [
        (json!({"host": "lab/w/0"}), "when.host: give it as namespace/name"),
        (json!({"host": "lab/w-0", "node": "a"}), "leave `node` out"),
        (json!({"phase": "provisioning", "method": "PUT"}), "do not mix"),
    ] {
        let rule = json!({"when": when, "then": {"pause": true}});
        lab.call("POST", "/admin/rules", rule).refused(400, why);
    }
}
