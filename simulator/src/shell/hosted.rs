//! A world behind a lock, tied to the wall clock and to the tasks that wait on it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::channel::oneshot::{self, Receiver, Sender};
use jiff::Timestamp;
use parking_lot::{Mutex, MutexGuard};
use pyrite_api_spec::admin::{ClockMode, Config, Wait};
use serde_json::Value;
use tokio::sync::{Semaphore, watch};

use super::owner::Owner;
use crate::Error;
use crate::message::Request;
use crate::world::snapshot::SavedWorld;
use crate::world::{Address, Answer, EPOCH, Receipt, Ticket, World, later};

/// Longer than any request about one node holds the lock.
const MOMENT: Duration = Duration::from_millis(1);
/// Up to so many nodes, a list of them takes no longer than a few such moments.
const FEW_NODES: usize = 250;
const SHORT_BODY: usize = 64 << 10;

#[derive(Clone)]
pub struct Hosted(Arc<Shared>);

struct Shared {
    config: Config,
    state: Mutex<State>,
    /// When, by the wall clock, the world next needs attention.
    alarm: watch::Sender<Option<Instant>>,
    news: watch::Sender<News>,
    owner: Arc<Owner>,
    /// However many requests wait for a busy world, only one takes up a thread.
    queue: Semaphore,
}

/// How far the journal has got.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct News {
    pub resets: u64,
    pub seq: u64,
    /// Why the world is no longer served.
    pub closed: Option<&'static str>,
}

/// Differs after anything but a read, or the mere running of the clock.
#[derive(PartialEq, Eq)]
struct Mark {
    revision: u64,
    last_change: u64,
    clock: ClockMode,
    stopped_at: Option<Timestamp>,
}

impl Mark {
    fn of(world: &World) -> Self {
        let (revision, last_change, clock) =
            (world.revision, world.journal.last_change(), world.clock);
        Self {
            revision,
            last_change,
            clock,
            stopped_at: clock.speed().is_none().then(|| world.now()),
        }
    }
}

struct State {
    world: World,
    pace: Option<Pace>,
    resets: u64,
    closed: Option<&'static str>,
    requests: BTreeMap<Ticket, Sender<Answer>>,
    waits: BTreeMap<Ticket, Sender<Value>>,
}

/// How a clock that runs by itself follows the wall clock.
#[derive(Clone, Copy)]
struct Pace {
    speed: u32,
    wall: Instant,
    simulated: Timestamp,
}

impl Pace {
    fn of(world: &World) -> Option<Self> {
        Some(Self { speed: world.clock.speed()?, wall: Instant::now(), simulated: world.now() })
    }

    fn now(self) -> Timestamp {
        later(self.simulated, self.wall.elapsed().saturating_mul(self.speed))
    }

    fn wall_time_of(self, at: Timestamp) -> Option<Instant> {
        let ahead = at.duration_since(self.simulated).unsigned_abs() / self.speed;
        self.wall.checked_add(ahead + Duration::from_nanos(1))
    }
}

#[expect(clippy::disallowed_methods, reason = "this is where a running clock gets its start")]
fn wall_clock() -> Timestamp {
    Timestamp::now()
}

fn new_world(config: &Config, address: Address) -> Result<World, Error> {
    World::new(
        crate::api::IRONIC,
        config,
        address,
        if config.clock.speed().is_some() { wall_clock() } else { EPOCH },
    )
}

impl State {
    fn start_over(&mut self, fresh: World) {
        self.world.start_over(fresh);
        self.pace = Pace::of(&self.world);
        self.resets += 1;
        self.hang_up();
    }

    /// Leaves the clients of held requests and waits without an answer.
    fn hang_up(&mut self) {
        self.requests.clear();
        self.waits.clear();
    }
}

impl Hosted {
    pub fn new(config: Config, address: Address, owner: Arc<Owner>) -> Result<Self, Error> {
        let world = new_world(&config, address)?;
        let (pace, requests, waits) = (Pace::of(&world), BTreeMap::new(), BTreeMap::new());
        let state = Mutex::new(State { world, pace, resets: 0, closed: None, requests, waits });
        let (alarm, news) = (watch::Sender::default(), watch::Sender::default());
        Ok(Self(Arc::new(Shared { config, state, alarm, news, owner, queue: Semaphore::new(1) })))
    }

    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// What the world started with.
    pub fn config(&self) -> &Config {
        &self.0.config
    }

    /// Brings the world up to date, uses it, and wakes whoever waited for what happened.
    pub fn with<T>(&self, use_world: impl FnOnce(&mut World) -> T) -> T {
        self.locked(|state| use_world(&mut state.world))
    }

    /// The lock is held only for as long as it takes to copy pointers.
    pub fn saved(&self) -> SavedWorld {
        self.with(|world| world.frozen()).saved()
    }

    /// Ends when the world is no longer in the middle of something long.
    pub async fn until_free(&self) {
        let Shared { state, queue, owner, .. } = &*self.0;
        if queue.available_permits() == 0 || state.try_lock_for(MOMENT).is_none() {
            let _turn = queue.acquire().await;
            if state.try_lock_for(MOMENT).is_none() {
                owner.aside(|| drop(state.lock()));
            }
        }
    }

    fn locked<T>(&self, use_state: impl FnOnce(&mut State) -> T) -> T {
        let (mut state, before) = self.enter();
        let result = use_state(&mut state);
        self.leave(&mut state, &before);
        result
    }

    fn enter(&self) -> (MutexGuard<'_, State>, Mark) {
        let Shared { state, owner, .. } = &*self.0;
        let mut state = state.try_lock_for(MOMENT).unwrap_or_else(|| owner.aside(|| state.lock()));
        let before = Mark::of(&state.world);
        if let Some(now) = state.pace.map(Pace::now) {
            match state.world.next_deadline().is_some_and(|due| due <= now) {
                true => self.0.owner.aside(|| state.world.advance_to(now)),
                false => state.world.advance_to(now),
            }
        }
        (state, before)
    }

    fn leave(&self, state: &mut State, before: &Mark) {
        deliver(&mut state.world.answers, &mut state.requests);
        deliver(&mut state.world.met, &mut state.waits);
        let due = state.pace.zip(state.world.next_deadline());
        announce(&self.0.alarm, due.and_then(|(pace, deadline)| pace.wall_time_of(deadline)));
        let (resets, closed) = (state.resets, state.closed);
        announce(&self.0.news, News { resets, seq: state.world.journal.seq(), closed });
        if Mark::of(&state.world) != *before {
            self.0.owner.note_change();
        }
    }

    /// Needs no runtime: a held request waits on a plain channel.
    pub async fn answer(&self, request: Request) -> Answer {
        let answered = self.locked(|state| {
            if state.closed.is_some() {
                return Ok(None);
            }
            let world = &mut state.world;
            let is_about_one =
                request.resource().split('/').nth(1).is_some_and(|it| it != "detail");
            let walks_nodes =
                world.clock == ClockMode::Auto || !is_about_one && request.method.is_safe();
            let is_long = request.body_length > SHORT_BODY
                || walks_nodes && world.nodes.rows().len() > FEW_NODES;
            let receive = || world.receive(request);
            match if is_long { self.0.owner.aside(receive) } else { receive() } {
                Receipt::Answered(answer) => Ok(answer),
                Receipt::Held(ticket) => Err(expect(&mut state.requests, ticket)),
            }
        });
        match answered {
            Ok(answer) => answer,
            Err(later) => later.await.ok().flatten(),
        }
    }

    /// The receiver gets the node once the conditions hold, and is cancelled by an interruption.
    pub fn watch(&self, wait: Wait) -> Result<(Ticket, Receiver<Value>), Error> {
        self.locked(|state| {
            if let Some(why) = state.closed {
                return Err(Error::Conflict(why.to_owned()));
            }
            state.world.watch(wait).map(|ticket| (ticket, expect(&mut state.waits, ticket)))
        })
    }

    /// Ends a wait, and says what it saw unless it was already over.
    pub fn give_up(&self, ticket: Ticket) -> Option<Value> {
        self.locked(|state| {
            state.world.give_up(ticket).inspect(|_| drop(state.waits.remove(&ticket)))
        })
    }

    pub fn news(&self) -> watch::Receiver<News> {
        self.0.news.subscribe()
    }

    pub fn set_clock(&self, mode: ClockMode) {
        self.locked(|state| {
            state.world.set_clock(mode);
            state.pace = Pace::of(&state.world);
        });
    }

    /// Why a wait was cancelled.
    pub fn interruption(&self) -> &'static str {
        self.locked(|state| state.closed).unwrap_or("the world was reset or restored")
    }

    pub fn reset(&self) -> Result<(), Error> {
        let fresh = new_world(&self.0.config, self.with(|world| world.address.clone()))?;
        self.locked(|state| state.start_over(fresh));
        Ok(())
    }

    /// Time goes on from where it was saved.
    pub fn restore(&self, saved: SavedWorld) -> Result<(), Error> {
        self.locked(|state| state.world.restored(saved).map(|fresh| state.start_over(fresh)))
    }

    /// Brings a `real` clock up to the wall clock, with the work that was due meanwhile.
    pub fn catch_up(&self) {
        self.locked(|state| {
            if state.world.clock == ClockMode::Real {
                state.world.advance_to(wall_clock());
                state.pace = Pace::of(&state.world);
            }
        });
    }

    /// Ends its waits, streams and held requests, and takes no more.
    pub fn close(&self, why: &'static str) {
        self.locked(|state| {
            state.closed = Some(why);
            state.hang_up();
        });
    }

    /// Attends to the world at each deadline of a running clock, and sleeps in between.
    pub async fn keep_time(&self) -> ! {
        let mut alarm = self.0.alarm.subscribe();
        loop {
            self.with(|_| ());
            let due = *alarm.borrow_and_update();
            match due {
                Some(due) => drop(tokio::time::timeout_at(due.into(), alarm.changed()).await),
                None => drop(alarm.changed().await),
            }
        }
    }
}

fn expect<T>(waiting: &mut BTreeMap<Ticket, Sender<T>>, ticket: Ticket) -> Receiver<T> {
    let (sender, receiver) = oneshot::channel();
    waiting.insert(ticket, sender);
    receiver
}

fn deliver<T>(finished: &mut Vec<(Ticket, T)>, waiting: &mut BTreeMap<Ticket, Sender<T>>) {
    for (ticket, outcome) in finished.drain(..) {
        if let Some(sender) = waiting.remove(&ticket) {
            // The client may have hung up; its request has landed all the same.
            let _ = sender.send(outcome);
        }
    }
}

/// Waking has a cost even with nobody to wake. A new receiver reads the value before it waits.
fn announce<T: PartialEq + Copy>(channel: &watch::Sender<T>, value: T) {
    channel.send_if_modified(|old| std::mem::replace(old, value) != value && !channel.is_closed());
}
