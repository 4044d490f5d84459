use futures::FutureExt;
use futures::future::BoxFuture;
use jiff::Timestamp;

/// The operator's only source of time.
pub trait Clock: Send + Sync {
    fn now(&self) -> Timestamp;

    /// Ends once [`Clock::now`] has reached `deadline`. Dropping the future cancels it.
    fn sleep_until(&self, deadline: Timestamp, timer: Timer) -> BoxFuture<'static, ()>;
}

/// What a sleep is for. A simulation uses this to tell when nothing more will happen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Timer {
    /// Work that is owed.
    Work,
    /// Another look at what was last read at `since`. It finds nothing unless something changed.
    Look { since: Timestamp },
    /// The next try at something that has failed `failures` times in a row.
    Backoff { failures: u32 },
}

/// When to decide again, if no change comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wake {
    OnChange,
    /// It waits for something that no watch covers.
    Soon,
    At(Timestamp, Timer),
    /// Both. A look alone would not do, since a simulation skips those that can find nothing new.
    SoonAndAt(Timestamp, Timer),
}

impl Wake {
    pub fn is_soon(self) -> bool {
        matches!(self, Self::Soon | Self::SoonAndAt(..))
    }

    pub fn deadline(self) -> Option<(Timestamp, Timer)> {
        match self {
            Self::At(time, timer) | Self::SoonAndAt(time, timer) => Some((time, timer)),
            Self::OnChange | Self::Soon => None,
        }
    }

    pub fn or_sooner(self, other: Self) -> Self {
        let first = self.deadline().into_iter().chain(other.deadline()).min_by_key(|it| it.0);
        match (self.is_soon() || other.is_soon(), first) {
            (false, None) => Self::OnChange,
            (true, None) => Self::Soon,
            (false, Some((time, timer))) => Self::At(time, timer),
            (true, Some((time, timer))) => Self::SoonAndAt(time, timer),
        }
    }
}

/// Real time.
pub struct SystemClock;

impl Clock for SystemClock {
    #[expect(clippy::disallowed_methods, reason = "this is the clock that production passes in")]
    fn now(&self) -> Timestamp {
        Timestamp::now()
    }

    fn sleep_until(&self, deadline: Timestamp, _: Timer) -> BoxFuture<'static, ()> {
        let left = self.now().duration_until(deadline).try_into().unwrap_or_default();
        tokio::time::sleep(left).boxed()
    }
}
