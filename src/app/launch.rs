//! Starts the window's event loop.

use winit::event_loop::EventLoop;

use super::{home::Home, state::State, window::Handler};
use crate::failure::{Failure, Result};

/// Opens the window, and returns when it is closed.
#[cfg(not(target_family = "wasm"))]
pub fn open_window(state: State) -> Result<()> {
    let advice = "no window could be opened. Without a display, use `antumbra render -o picture.png`";
    let event_loop = EventLoop::new().map_err(|_| Failure::Other(advice.into()))?;
    let mut handler = Handler::new(state, Home::default());
    event_loop.run_app(&mut handler).map_err(|cause| Failure::other("the window failed", cause))?;
    handler.outcome
}

/// Opens the solar system on the page's canvas. It goes on after this returns.
#[cfg(target_family = "wasm")]
pub fn open_page() {
    use winit::platform::web::EventLoopExtWebSys;

    use super::platform::show_failure;

    fn start() -> Result<()> {
        let (mut home, scene) = (Home::default(), crate::scene::world::Scene::load(None)?);
        let view = scene.opening_view();
        let mut state = State::new(scene, None, &view);
        state.show(&view);
        home.watch(&mut state, false);
        EventLoop::new()
            .map_err(|cause| Failure::other("the page failed", cause))?
            .spawn_app(Handler::new(state, home));
        Ok(())
    }
    std::panic::set_hook(Box::new(|panic| show_failure(&Failure::Other(panic.to_string()))));
    start().unwrap_or_else(|failure| show_failure(&failure));
}
