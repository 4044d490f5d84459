use futures::future::BoxFuture;
use jiff::Timestamp;

/// The operator's only source of time.
pub trait Clock: Send + Sync {
    fn now(&self) -> Timestamp;

    /// Ends once [`Clock::now`] has reached `deadline`. Dropping the future cancels it.
    fn sleep_until(&self, deadline: Timestamp) -> BoxFuture<'static, ()>;
}
