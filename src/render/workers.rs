//! Work on other threads.

use std::thread::JoinHandle;

/// Threads that use the device. They are waited for, since a driver may not outlast the process's exit.
#[derive(Default)]
pub struct Workers(Vec<JoinHandle<Option<()>>>);

impl Workers {
    pub fn spawn(&mut self, work: impl FnOnce() -> Option<()> + Send + 'static) {
        if cfg!(target_family = "wasm") {
            work(); // A page has one thread.
            return;
        }
        self.0.retain(|thread| !thread.is_finished());
        self.0.push(std::thread::spawn(work));
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|thread| drop(thread.join()));
    }
}
