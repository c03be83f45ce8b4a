//! The reasons to draw a slice.

/// Why a slice is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Redraw {
    /// Its shadows have come into view.
    New,
    /// The view or the shadows left its bounds, or need another resolution.
    Refitted,
    /// The atlas was packed anew, to make room.
    Moved,
    /// A caster arrived, left or changed its shape.
    CastersChanged,
    /// A shadow has moved far enough to show.
    Drifted,
}
