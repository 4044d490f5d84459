//! A request's way from the operator to a server and back, and what a fault does to it.

use std::time::Duration;

use axum::body::Body;
use bytes::Bytes;
use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::BoxFuture;
use http::StatusCode;
use jiff::Timestamp;
use pyrite_operator::seam::{Failure, Key, Kind};
use serde_json::json;
use tower::Service;
use uuid::Uuid;

use super::requests;
use super::system::System;
use crate::file::{Fault, HostName, RequestKind, Store};
use crate::outside;
use crate::promises::{Actor, Label, Terms};
use crate::sent::{ClusterReply, HttpReply, Sent};
use crate::time::later;
use crate::timeline::Lane;

/// As the operator's client has in production.
const IRONIC_TIMEOUT: Duration = Duration::from_secs(30);
const USUAL_LATENESS: Duration = Duration::from_secs(5);

pub struct Flight {
    stage: Stage,
    /// When it may next move.
    pub due: Timestamp,
    /// When it reached its server. The reply shows nothing older.
    landed: Option<Timestamp>,
    label: Label,
    /// The terms of the host that the request was decided on, or that its reply shows.
    terms: Terms,
    fault: Option<(Fault, Duration)>,
    /// The operator that sent it has crashed, or has stopped waiting for it.
    pub orphaned: bool,
    /// Since it was sent, the operator has crashed.
    outlived_sender: bool,
    /// The cluster's backup was made after it was sent, and so has the record of it.
    is_in_backup: bool,
    /// A restore has lost that record, or has brought back the node whose removal had ended it.
    outlived_record: bool,
    /// It comes from the program under test, and not from the operator below that.
    pub is_tested: bool,
}

enum Stage {
    Sent(Sent),
    /// A rule of the simulator holds it.
    Held(BoxFuture<'static, HttpReply>, oneshot::Sender<HttpReply>),
    Answered(Answer),
}

enum Answer {
    Cluster(ClusterReply, oneshot::Sender<ClusterReply>),
    Http(Box<HttpReply>, oneshot::Sender<HttpReply>),
}

/// The reply that the operator is reacting to.
pub struct Cue {
    host: Option<Key>,
    terms: Terms,
    /// It shows the host's present version, and so licenses one write.
    confirms: bool,
}

impl System {
    /// Lets the operator run, and takes charge of what it sends.
    pub(super) fn run_operator(&mut self, cue: Option<Cue>) {
        let sent = self.process.run(self.now);
        self.dispatch(sent, cue);
    }

    pub(super) fn dispatch(&mut self, requests: Vec<Sent>, mut cue: Option<Cue>) {
        let mut crashed = false;
        for mut sent in requests {
            let mut label = requests::label(&sent, |node| self.judge.host_of(node));
            let terms = self.terms_of(&mut label, &mut cue);
            let is_tested = !self.tests_a_controller() || matches!(sent, Sent::Api(..));
            let trap = is_tested.then(|| self.traps.spring(&label)).flatten();
            let fault = trap.map(|trap| (trap.then, trap.by.map_or(USUAL_LATENESS, |by| by.0)));
            let mut due = self.now;
            if is_tested {
                self.note_request(&label);
            }
            if let Some((fault, by)) = fault {
                let (now, host) = (self.now, label.host.as_ref().map(HostName::of));
                self.note(|timeline| {
                    timeline.push(now, Lane::Fault, host, format!("{}: {fault}", label.kind))
                });
                self.judge.hinder();
                self.outside.iter_mut().for_each(|it| it.nudges.stir());
                crashed |= matches!(fault, Fault::CrashBefore | Fault::CrashInFlight);
                if matches!(fault, Fault::Delay | Fault::CrashInFlight | Fault::FailInFlight) {
                    due = later(self.now, by);
                }
            }
            let early = fault.and_then(|fault| self.early_answer(&mut sent, fault));
            let flight = |stage, due, label, fault, orphaned| Flight {
                stage,
                due,
                landed: None,
                label,
                terms,
                fault,
                orphaned,
                outlived_sender: false,
                is_in_backup: false,
                outlived_record: false,
                is_tested,
            };
            let orphaned = early.is_some();
            if let Some((stage, due)) = early {
                self.flights.push(flight(stage, due, label.clone(), None, false));
            }
            if !matches!(fault, Some((Fault::CrashBefore, _))) {
                self.flights.push(flight(Stage::Sent(sent), due, label, fault, orphaned));
            }
        }
        if crashed {
            self.crash();
        }
    }

    /// What the operator hears, and when, of a request that is still on its way by then.
    fn early_answer(
        &self,
        sent: &mut Sent,
        fault: (Fault, Duration),
    ) -> Option<(Stage, Timestamp)> {
        let (status, take) = (StatusCode::SERVICE_UNAVAILABLE, std::mem::replace);
        match (fault, sent) {
            ((Fault::Delay, by), Sent::Ironic(_, reply)) if by > IRONIC_TIMEOUT => Some((
                timed_out(take(reply, oneshot::channel().0)),
                later(self.now, IRONIC_TIMEOUT),
            )),
            ((Fault::FailInFlight, _), Sent::Ironic(_, reply)) => {
                let copy = Sent::Ironic(Box::default(), take(reply, oneshot::channel().0));
                Some((Stage::Answered(turn_away(copy, status)), self.now))
            }
            ((Fault::FailInFlight, _), Sent::Api(_, reply)) => {
                let copy = Sent::Api(Box::default(), take(reply, oneshot::channel().0));
                Some((Stage::Answered(turn_away(copy, status)), self.now))
            }
            ((Fault::FailInFlight, _), Sent::Cluster(request, reply)) => {
                let copy =
                    Sent::Cluster(request.clone(), std::mem::replace(reply, oneshot::channel().0));
                Some((Stage::Answered(turn_away(copy, status)), self.now))
            }
            _ => None,
        }
    }

    /// A write is judged by the host as it was confirmed just before, and failing that as it is; one
    /// from outside, by what its sender must have seen.
    /// An event shares the terms of the request whose outcome it reports.
    fn terms_of(&self, label: &mut Label, cue: &mut Option<Cue>) -> Terms {
        if let Some(outside) = self.outside.as_ref().filter(|it| it.is_operator()) {
            return label
                .host
                .as_ref()
                .and_then(|it| outside.known.get(it))
                .copied()
                .unwrap_or_default();
        }
        let fitting = cue.as_mut().filter(|cue| label.is_shared || cue.host == label.host);
        match fitting {
            Some(cue) if label.kind == RequestKind::CreateEvent => cue.terms,
            Some(cue) if cue.confirms && label.kind.is_write() => {
                cue.confirms = false;
                label.host.clone_from(&cue.host);
                cue.terms
            }
            _ => self.judge.terms(label.host.as_ref()),
        }
    }

    /// Takes a flight one stage further.
    pub(super) fn move_flight(&mut self, index: usize) {
        let mut flight = self.flights.remove(index);
        let landed = *flight.landed.get_or_insert(self.now);
        flight.stage = match flight.stage {
            Stage::Sent(sent) => match flight.fault {
                Some((Fault::Unavailable, _)) => {
                    Stage::Answered(turn_away(sent, StatusCode::SERVICE_UNAVAILABLE))
                }
                Some((Fault::Conflict, _)) => {
                    Stage::Answered(turn_away(sent, StatusCode::CONFLICT))
                }
                _ if flight.outlived_sender && flight.outlived_record => {
                    self.land(sent, &flight.label, flight.terms, Actor::Forgotten)
                }
                Some((fault, by))
                    if flight.orphaned && (by > IRONIC_TIMEOUT || fault == Fault::FailInFlight) =>
                {
                    self.land(sent, &flight.label, flight.terms, Actor::Overdue)
                }
                _ if flight.orphaned => {
                    self.land(sent, &flight.label, flight.terms, Actor::Latecomer)
                }
                _ => self.land(sent, &flight.label, flight.terms, Actor::Operator),
            },
            Stage::Held(_, reply) => timed_out(reply),
            Stage::Answered(answer) => {
                if matches!(answer, Answer::Http(..)) {
                    self.operator_hears_of(landed);
                }
                return self.deliver(answer, flight.label, flight.terms, flight.fault);
            }
        };
        flight.due = match (&flight.stage, flight.fault) {
            (Stage::Held(..), _) => later(self.now, IRONIC_TIMEOUT),
            (_, Some((Fault::DelayReply, by))) => later(self.now, by),
            _ => self.now,
        };
        if shows_host(&flight.label, &flight.stage) {
            flight.terms = self.judge.terms(flight.label.host.as_ref());
        }
        match flight.fault {
            _ if flight.orphaned => {}
            Some((Fault::CrashAfter, _)) => self.crash(),
            _ => self.flights.push(flight),
        }
    }

    /// Collects the answers to requests that the simulator has let through since.
    pub(super) fn collect_held_answers(&mut self) {
        for flight in &mut self.flights {
            if let Stage::Held(answer, reply) = &mut flight.stage
                && let Some(answer) = answer.now_or_never()
            {
                let reply = std::mem::replace(reply, oneshot::channel().0);
                (flight.stage, flight.due) =
                    (Stage::Answered(Answer::Http(Box::new(answer), reply)), self.now);
            }
        }
    }

    pub(super) fn back_up_flights(&mut self) {
        self.flights.iter_mut().for_each(|flight| flight.is_in_backup = true);
    }

    /// Just before this store goes back to its backup.
    pub(super) fn unrecord_flights(&mut self, store: Store) {
        for flight in &mut self.flights {
            let is_gone = |node: Uuid| self.simulator.node(&node.to_string()).is_none();
            flight.outlived_record |= match store {
                Store::Cluster => !flight.is_in_backup,
                Store::Ironic => flight.label.node.is_some_and(is_gone),
            };
        }
    }

    /// After a crash nobody waits for replies, but requests on their way still land.
    pub(super) fn orphan_flights(&mut self) {
        self.flights.retain(|flight| !flight.is_tested || matches!(flight.stage, Stage::Sent(_)));
        for flight in self.flights.iter_mut().filter(|flight| flight.is_tested) {
            (flight.orphaned, flight.outlived_sender) = (true, true);
        }
    }

    pub(super) fn ask_ironic(
        &mut self,
        request: http::Request<Bytes>,
    ) -> BoxFuture<'static, HttpReply> {
        let response = self.ironic.call(request.map(Body::from));
        async move {
            let (head, body) = response.await?.into_parts();
            Ok(http::Response::from_parts(head, axum::body::to_bytes(body, usize::MAX).await?))
        }
        .boxed()
    }

    fn land(&mut self, sent: Sent, label: &Label, terms: Terms, actor: Actor) -> Stage {
        let before = self.cluster.history().len();
        let judge_write = |system: &mut Self| {
            if system.cluster.history().len() > before {
                system.judge.write_arrives(label, terms, actor, &system.simulator);
                system.review_cluster(actor);
            }
        };
        match sent {
            Sent::Cluster(request, reply) => {
                let answer = match &self.outside {
                    Some(outside) => outside.api_server.handle(&mut self.cluster, request),
                    None => self.cluster.handle(request, self.now),
                };
                judge_write(self);
                Stage::Answered(Answer::Cluster(answer, reply))
            }
            Sent::Api(request, reply) => {
                let Some(outside) = &mut self.outside else { return timed_out(reply) };
                let is_update = request.method() == http::Method::PUT;
                let answer = outside.api_server.forward(&mut self.cluster, *request);
                match outside.is_operator() {
                    true => judge_write(self),
                    false => self.review_cluster(Actor::Controller),
                }
                // An update succeeds only if it rests on the present version.
                let has_seen = is_update
                    && label.object == Some(Kind::HOST)
                    && answer.as_ref().is_ok_and(|it| it.status().is_success());
                if let Some((outside, host)) = self.outside.as_mut().zip(label.host.as_ref()) {
                    outside
                        .known
                        .extend(has_seen.then(|| (host.clone(), self.judge.terms(Some(host)))));
                }
                Stage::Answered(Answer::Http(Box::new(answer), reply))
            }
            Sent::Ironic(request, reply) => {
                if label.kind.is_write() {
                    self.judge.write_arrives(label, terms, actor, &self.simulator);
                }
                let mut answer = self.ask_ironic(*request);
                let stage = match (&mut answer).now_or_never() {
                    Some(answer) => Stage::Answered(Answer::Http(Box::new(answer), reply)),
                    None => Stage::Held(answer, reply),
                };
                self.review_world(actor);
                stage
            }
        }
    }

    fn deliver(
        &mut self,
        answer: Answer,
        label: Label,
        terms: Terms,
        fault: Option<(Fault, Duration)>,
    ) {
        let lost = matches!(fault, Some((Fault::LoseReply, _)));
        let stage = Stage::Answered(answer);
        let cue = Cue { confirms: !lost && shows_host(&label, &stage), host: label.host, terms };
        // A send fails if the operator has lost interest, and a dropped sender is a lost reply.
        match stage {
            Stage::Answered(Answer::Cluster(answer, reply)) if !lost => drop(reply.send(answer)),
            Stage::Answered(Answer::Http(answer, reply)) if !lost => drop(reply.send(*answer)),
            unsent => drop(unsent),
        }
        self.run_operator(Some(cue));
    }
}

fn timed_out(reply: oneshot::Sender<HttpReply>) -> Stage {
    Stage::Answered(Answer::Http(Box::new(Err("the request timed out".into())), reply))
}

fn shows_host(label: &Label, stage: &Stage) -> bool {
    matches!(label.kind, RequestKind::ReadHost | RequestKind::StoreStatus | RequestKind::EditHost)
        && matches!(stage, Stage::Answered(Answer::Cluster(Ok(_), _)))
}

fn turn_away(sent: Sent, status: StatusCode) -> Answer {
    const WHY: &str = "a trap turned the request away";
    match sent {
        Sent::Cluster(_, reply) if status == StatusCode::CONFLICT => {
            Answer::Cluster(Err(Failure::Conflict), reply)
        }
        Sent::Cluster(_, reply) => Answer::Cluster(Err(Failure::Unavailable(WHY.into())), reply),
        Sent::Api(_, reply) => Answer::Http(Box::new(Ok(outside::status(status, WHY))), reply),
        Sent::Ironic(_, reply) => {
            let mut response =
                http::Response::new(Bytes::from(json!({"error_message": WHY}).to_string()));
            *response.status_mut() = status;
            Answer::Http(Box::new(Ok(response)), reply)
        }
    }
}
