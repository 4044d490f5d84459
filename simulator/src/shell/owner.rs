//! What a simulator's worlds share with the process that serves them.

use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tokio::sync::{Notify, watch};

#[derive(Default)]
pub struct Owner {
    /// Counts the changes that are worth saving, in any world.
    pub changes: watch::Sender<u64>,
    /// `None` without a state file.
    pub stored: watch::Sender<Option<Stored>>,
    /// A client waits for the next save.
    pub awaited: Notify,
    /// It runs on a runtime with several threads, whose workers must not be held up.
    pub has_workers: AtomicBool,
}

/// The outcome of the last save.
#[derive(Clone)]
pub struct Stored {
    /// How many changes there had been when it began.
    pub changes: u64,
    pub failure: Option<String>,
}

impl Owner {
    pub fn note_change(&self) {
        // Waking has a cost even with nobody to wake. A new receiver reads the count before it waits.
        self.changes.send_if_modified(|count| {
            *count += 1;
            !self.changes.is_closed()
        });
    }

    /// Ends once the state file, if there is one, has every change so far.
    pub async fn store(&self) -> Result<(), String> {
        let wanted = *self.changes.borrow();
        let is_done = |it: &Stored| it.changes >= wanted;
        if self.stored.borrow().as_ref().is_none_or(|it| is_done(it) && it.failure.is_none()) {
            return Ok(());
        }
        self.awaited.notify_one();
        let mut stored = self.stored.subscribe();
        let stored = stored.wait_for(|it| it.as_ref().is_none_or(is_done)).await;
        stored.ok().and_then(|it| it.as_ref()?.failure.clone()).map_or(Ok(()), Err)
    }

    /// Does what may take long, while another thread takes over this one's other tasks.
    pub fn aside<T>(&self, work: impl FnOnce() -> T) -> T {
        if self.has_workers.load(Relaxed) { tokio::task::block_in_place(work) } else { work() }
    }

    /// Lets the other connections go first. Replies that leave together wake a busy client once,
    /// which is worth a quarter of the time.
    pub async fn give_way(&self) {
        if self.has_workers.load(Relaxed) {
            tokio::task::yield_now().await;
        }
    }

    pub async fn poll_aside<T>(&self, future: impl Future<Output = T>) -> T {
        let mut future = pin!(future);
        std::future::poll_fn(|context| self.aside(|| future.as_mut().poll(context))).await
    }
}
