//! A request's way through the world: rules, then Ironic's API, then the journal.

use std::time::Duration;

use http::{Method, StatusCode};
use pyrite_api_spec::admin::{self, ClockMode, Event};

use super::World;
use super::agenda::{Hold, Owner};
use super::journal::Shelf;
use super::rules::{Action, Reach};
use crate::message::{Passage, Reply, Request, Spoil, Subject};
use crate::refusal::Refusal;
use crate::secrets::{redact, redact_query};

const MAX_HELD: usize = 10_000;
const MAX_HELD_BYTES: usize = 256 << 20;

/// Names a request or a wait whose answer comes later.
pub type Ticket = u64;

/// `None` closes the connection.
pub type Answer = Option<Reply>;

/// The API that a world serves. It is built on the world, so its owner hands it in.
#[derive(Clone, Copy)]
pub struct Api {
    pub serve: fn(&mut World, &Request) -> Reply,
    pub subject: fn(&World, &Request) -> Subject,
    /// The node that an accepted `POST` has just made.
    pub created: fn(&World, &Request) -> Option<Subject>,
}

pub enum Receipt {
    Answered(Answer),
    /// The answer will be among [`World::answers`].
    Held(Ticket),
}

#[derive(Clone)]
pub struct Held {
    pub request: Request,
    pub spoil: Option<Spoil>,
}

fn injected(spoil: Spoil) -> Answer {
    let refusal = |status| Refusal::new(status, "A rule of the simulator chose this status.");
    spoil.status.map(|status| refusal(status).into())
}

fn shelf(request: &Request) -> Shelf {
    if matches!(request.method, Method::GET | Method::HEAD) { Shelf::Reads } else { Shelf::Changes }
}

fn crowded() -> Refusal {
    let most = format!("{MAX_HELD} requests and {} MiB", MAX_HELD_BYTES >> 20);
    let sentence = format!("The simulator's rules can hold {most}; remove a pause or a delay.");
    Refusal::new(StatusCode::SERVICE_UNAVAILABLE, sentence)
}

impl World {
    pub fn receive(&mut self, mut request: Request) -> Receipt {
        let subject = self.subject(&request);
        if request.denial.is_some() {
            // A client that has not logged in spends no rule and moves no clock.
            let answer = self.answer(&request, subject, None);
            self.judge_waits();
            return Receipt::Answered(answer);
        }
        let (method, target) = (request.method.as_str(), request.target());
        let hits = self.rules.fire(&subject, false, None, |armed| match &armed.reach {
            Reach::Requests(Some(pattern)) => pattern.matches(method, &request.path, target),
            Reach::Requests(None) => true,
            Reach::Progress => false,
        });
        let mut spoil = None;
        let mut holds: Vec<(_, Hold)> = Vec::new();
        for hit in hits {
            self.note_hit(shelf(&request), &subject, &hit);
            match hit.action {
                Action::Hold(hold) => holds.push((hit.rule, hold)),
                Action::Spoil(how) => spoil = Some(how),
                Action::Fail(_) => {}
            }
        }
        if !holds.is_empty() && !self.has_room_to_hold(&request) {
            holds.clear();
            spoil = None;
            request.denial = Some(crowded());
        }
        if holds.is_empty() {
            let answer = self.answer(&request, subject, spoil);
            self.settle();
            if self.clock == ClockMode::Auto && self.agenda.has_news_ahead() {
                self.advance_to_next();
            }
            return Receipt::Answered(answer);
        }
        let ticket = self.new_ticket();
        self.agenda.start(Owner::Request(ticket), Duration::ZERO);
        for (rule, hold) in holds {
            self.agenda.hold(Owner::Request(ticket), rule, hold);
        }
        self.held.insert(ticket, Held { request, spoil });
        self.changed();
        Receipt::Held(ticket)
    }

    fn has_room_to_hold(&self, request: &Request) -> bool {
        let held = || self.held.values().map(|held| held.request.body_length);
        self.held.len() < MAX_HELD
            && (request.body_length == 0
                || held().fold(request.body_length, usize::saturating_add) <= MAX_HELD_BYTES)
    }

    pub(super) fn let_through(&mut self, ticket: Ticket) {
        if let Some(Held { request, spoil }) = self.held.remove(&ticket) {
            let answer = self.answer(&request, self.subject(&request), spoil);
            self.answers.push((ticket, answer));
        }
    }

    pub fn held_request_rows(&self) -> Vec<admin::HeldRequest> {
        let row = |(&id, Held { request, .. }): (&Ticket, &Held)| admin::HeldRequest {
            id,
            method: request.method.to_string(),
            path: request.path.clone(),
            target: request.target().map(str::to_owned),
            node: self.subject(request).name,
            held_by: self.agenda.pauses(Owner::Request(id)).to_vec(),
            delayed_by: self.agenda.delays(Owner::Request(id)),
        };
        self.held.iter().map(row).collect()
    }

    pub(super) fn requests_about(&self, node: crate::resource::Id) -> Vec<Ticket> {
        let uuid = Some(self.nodes[node].uuid);
        let held = self.held.iter().filter(|(_, held)| self.subject(&held.request).uuid == uuid);
        held.map(|(&ticket, _)| ticket).collect()
    }

    fn subject(&self, request: &Request) -> Subject {
        request.relayed.clone().unwrap_or_else(|| (self.api.subject)(self, request))
    }

    fn entry(&self, request: &Request) -> admin::Request {
        admin::Request {
            method: request.method.as_str().to_owned(),
            path: request.path.clone(),
            query: request.query.as_deref().map(|query| redact_query(query).to_owned()),
            version: request.version(self.settings.max_version).ok(),
            target: request.target().map(str::to_owned),
            body: request.body_for_journal().map(redact),
            ..admin::Request::default()
        }
    }

    /// The Ironic behind a proxy has answered with `status`. Gives what a rule puts in its place.
    pub fn passed_on(
        &mut self,
        request: &Request,
        passage: Passage,
        status: StatusCode,
    ) -> Option<Answer> {
        let spoilt = passage.0.map(injected);
        let shown = spoilt.as_ref().map_or(Some(status), |it| it.as_ref().map(|it| it.status));
        let (status, applied) = (shown.map(|it| it.as_u16()), status.is_success());
        let entry = Event::Request(admin::Request { status, applied, ..self.entry(request) });
        self.journal.push(shelf(request), self.now(), self.subject(request), entry);
        self.judge_waits();
        spoilt
    }

    fn answer(&mut self, request: &Request, subject: Subject, spoil: Option<Spoil>) -> Answer {
        let performed = spoil.is_none_or(|spoil| spoil.applied);
        if performed && request.relayed.is_some() && request.denial.is_none() {
            let mut leave = Reply::empty(StatusCode::CONTINUE);
            leave.passage = Some(Passage(spoil));
            return Some(leave);
        }
        let (shelf, max_version) = (shelf(request), self.settings.max_version);
        let seq =
            self.journal.push(shelf, self.now(), subject, Event::Request(self.entry(request)));

        let reply = match performed {
            true if self.is_down() => {
                Some(Refusal::new(StatusCode::SERVICE_UNAVAILABLE, "Ironic is restarting.").into())
            }
            true => Some((self.api.serve)(self, request)),
            false => None,
        };
        let applied = reply.as_ref().is_some_and(|reply: &Reply| reply.status.is_success());
        let mut answer = spoil.map_or(reply, injected);
        if let Some(reply) = &mut answer {
            reply.stamp(request, max_version, self.request_ids.uuid());
        }

        let created =
            (applied && request.method == Method::POST).then(|| (self.api.created)(self, request));
        if let Some(entry) = self.journal.amend(shelf, seq) {
            if let Some(Some(Subject { name, uuid })) = created {
                (entry.node, entry.uuid) = (name, uuid);
            }
            if let Event::Request(noted) = &mut entry.event {
                (noted.status, noted.applied) =
                    (answer.as_ref().map(|r| r.status.as_u16()), applied);
            }
        }
        self.revision += u64::from(applied && matches!(shelf, Shelf::Changes));
        answer
    }
}
