//! Results that wait for the GPU. A browser cannot block, so there they arrive some frames later.

use crate::failure::{Failure, Result};

pub struct Pending<T>(Box<dyn FnMut() -> Option<Result<T>>>);

impl<T: 'static> Pending<T> {
    /// `look` is called until it gives a result.
    pub fn new(look: impl FnMut() -> Option<Result<T>> + 'static) -> Self {
        Self(Box::new(look))
    }

    pub fn ready(value: T) -> Self {
        let mut value = Some(value);
        Self::new(move || value.take().map(Ok))
    }

    pub fn map<U: 'static>(mut self, change: impl FnOnce(T) -> U + 'static) -> Pending<U> {
        let mut change = Some(change);
        Pending::new(move || {
            let result = self.take()?;
            change.take().map(|change| result.map(change))
        })
    }

    /// Gives the result once, when it has arrived.
    pub fn take(&mut self) -> Option<Result<T>> {
        self.0()
    }

    /// The result of what a slot holds, which is then emptied.
    pub fn take_from(slot: &mut Option<Self>) -> Option<Result<T>> {
        slot.as_mut()?.take().inspect(|_| *slot = None)
    }

    /// For the commands, which run where the GPU has been waited for.
    pub fn now(mut self) -> Result<T> {
        self.take().unwrap_or_else(|| Err(Failure::Other("the picture has not come back from the GPU".into())))
    }
}
