//! What the library refuses.

/// Input that makes no sense. A call that returns one has changed nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A body has a field that is NaN, infinite or out of range.
    #[error("body {id}: {problem}")]
    #[non_exhaustive]
    Body {
        /// The body's id.
        id: u64,
        /// What is wrong with it.
        problem: &'static str,
    },
    /// A camera has a field that is NaN, infinite or out of range.
    #[error("camera {index}: {problem}")]
    #[non_exhaustive]
    Camera {
        /// The camera's index in [`Frame::cameras`](crate::Frame::cameras).
        index: usize,
        /// What is wrong with it.
        problem: &'static str,
    },
    /// Any other value is NaN, infinite or out of range.
    #[error("{0}")]
    Value(&'static str),
}

/// The first problem in a list of conditions that must hold.
#[inline]
pub(crate) fn first_problem<const N: usize>(conditions: [(bool, &'static str); N]) -> Result<(), &'static str> {
    conditions.into_iter().try_for_each(|(holds, problem)| if holds { Ok(()) } else { Err(problem) })
}
