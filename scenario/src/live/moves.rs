//! Making the moves of a plan.

use futures::future::join_all;
use pyrite_operator::seam::{Clock, Key, Kind, SystemClock};

use super::System;
use super::plan::{Move, Op, pause};
use super::sight::own_server;
use super::venue::{LONG_POLL, Live};
use crate::actions::Action;
use crate::file::Scenario;
use crate::report::Failure;
use crate::runner::{Runner, Stop};
use crate::timeline::describe_step;

/// Only a wait is cut short by an interruption: a write that was dropped could outlive the clean-up.
pub fn play(mut live: Live, scenario: &Scenario) -> Result<(), Box<Failure>> {
    let (plan, runtime) = (live.plan, live.runtime);
    runtime.block_on(live.set_up(scenario)).map_err(|seen| {
        let expected = "the namespace and the simulator can be set up".into();
        Failure { expected, ..Failure::of_step(scenario, 0, seen) }
    })?;
    let mut runner = Runner::new(live);
    let played = plan.moves.iter().try_for_each(|it| {
        runner.step = it.step;
        runner.venue.announce(scenario, it);
        make(&mut runner, &it.op)
    });
    let finished = played.and_then(|()| {
        runner.step = scenario.steps.len();
        runtime.block_on(runner.venue.read_to_the_end()).map_err(|seen| runner.failed(seen))?;
        runner.judge(true)
    });
    finished.map_err(|stop| Box::new(stop.into_failure(scenario)))
}

fn make(runner: &mut Runner<Live>, op: &Op) -> Result<(), Stop> {
    let runtime = runner.venue.runtime;
    match op {
        _ if runner.venue.is_interrupted() => Err(runner.failed("interrupted".into())),
        Op::Wait(check) => runner.wait(check),
        Op::Expect(check) => runner.expect(check),
        Op::Never(check) => runner.forbid(check),
        Op::LeftOut => Ok(()),
        op => {
            runtime.block_on(runner.venue.begin_acting()).map_err(|seen| runner.failed(seen))?;
            runner.judge(true)?;
            runtime.block_on(runner.venue.act(op)).map_err(|seen| runner.failed(seen))
        }
    }
}

impl Live<'_, '_> {
    async fn set_up(&mut self, scenario: &Scenario) -> Result<(), String> {
        let simulator = &self.system.simulator;
        self.cleanup.open_namespace(self.system, self.plan).await?;
        if scenario.ironic != Default::default() {
            self.cleanup.will_configure(&simulator.settings().await?, &scenario.ironic)?;
            simulator.configure(&scenario.ironic).await?;
        }
        Ok(())
    }

    fn announce(&mut self, scenario: &Scenario, it: &Move) {
        let Some(step) = scenario.steps.get(it.step) else { return };
        match &it.op {
            Op::Hold(host) => {
                self.record.note(Some(host), "paused, to be changed in one go".into())
            }
            Op::Release(host) => self.record.note(Some(host), "no longer paused".into()),
            Op::Declare(_) => {}
            Op::LeftOut => self.record.note(None, format!("left out: {}", describe_step(step))),
            _ => self.record.timeline.step(SystemClock.now(), step),
        }
    }

    async fn act(&mut self, op: &Op) -> Result<(), String> {
        let System { cluster, simulator } = self.system;
        match op {
            Op::Write(actions) => {
                if let [Action::Apply(kind, secret), Action::Create(_, host)] = &actions[..] {
                    self.clear_away(*kind, &Key::of(secret), &Key::of(host)).await?;
                }
                for action in actions {
                    let (kind, key) = action.target();
                    self.cleanup.objects.insert((kind, key.clone()));
                    let written = cluster.act(action).await.map_err(|error| error.to_string())?;
                    if kind == Kind::HOST {
                        self.pin(&key, written).await?;
                    }
                }
                Ok(())
            }
            Op::Hold(host) | Op::Release(host) => {
                let patch = pause(matches!(op, Op::Hold(_)).then_some(""));
                let patch = Action::Patch(Kind::HOST, host.clone(), patch);
                let written = cluster.act_if_present(&patch).await;
                self.pin(host, written.map_err(|error| error.to_string())?).await
            }
            Op::Declare(server) => simulator.declare_server(server).await,
            Op::Rule(rules) => {
                self.cleanup.rules.extend(rules.iter().filter_map(|rule| rule.name.clone()));
                all(rules.iter().map(|rule| simulator.add_rule(rule))).await
            }
            Op::Unrule(names) => {
                self.removed_rules.extend_from_slice(names);
                all(names.iter().map(|name| simulator.remove_rule(name))).await
            }
            Op::Restart(restart) => {
                let nodes = simulator.node_names().await?;
                match nodes.iter().find(|node| self.plan.host_of_node(node).is_none()) {
                    Some(node) => Err(format!("the node {node} has appeared, and is not ours")),
                    None => simulator.restart(restart.clone()).await,
                }
            }
            Op::Server(host, change) => {
                let server = own_server(self.system, self.plan, self.record, host).await?;
                let server = server.ok_or_else(|| format!("{} has no server yet", host.0))?;
                simulator.change_server(&server.id, change).await
            }
            Op::Request(request) => {
                let method = request.method.to_ascii_uppercase().parse();
                let method = method.map_err(|_| "that is not an HTTP method")?;
                let answer = simulator.call(method, &request.path, request.body.as_ref()).await;
                answer.or_else(|why| if request.may_fail { Ok(()) } else { Err(why) })
            }
            Op::Wait(_) | Op::Expect(_) | Op::Never(_) | Op::LeftOut => Ok(()),
        }
    }

    /// The garbage collector may be about to delete the Secret of an earlier host of the same name.
    async fn clear_away(&self, kind: Kind, secret: &Key, host: &Key) -> Result<(), String> {
        let (cluster, versions) = (&self.system.cluster, self.record.versions(host));
        if versions.len() > 1 && self.record.latest(host).is_none() {
            let deleted = cluster.act_if_present(&Action::Delete(kind, secret.clone())).await;
            deleted.map_err(|error| error.to_string())?;
            let gone = tokio::time::timeout(LONG_POLL, cluster.until_gone(kind, secret)).await;
            gone.map_err(|_| format!("a finalizer holds {}, of an earlier host", secret.name))?;
        }
        Ok(())
    }
}

/// Lets every request end, even after one has failed.
async fn all(
    requests: impl Iterator<Item: Future<Output = Result<(), String>>>,
) -> Result<(), String> {
    join_all(requests).await.into_iter().collect()
}
