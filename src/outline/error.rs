//! What can be wrong with a shape.

/// Why vertex arrays or a grid do not make a shape.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum OutlineError {
    /// A vertex holds NaN or infinity.
    #[error("vertex {0} is not a finite position")]
    Vertex(usize),
    /// A triangle names a vertex past the end of the array.
    #[error("triangle {0} uses a vertex that does not exist")]
    Index(usize),
    /// There is no triangle with an area, or no solid cell.
    #[error("it has no solid part")]
    Empty,
    /// The cells do not fill a whole number of rows.
    #[error("its cells do not fill a whole number of rows")]
    Ragged,
    /// The inset would turn one-cell walls inside out.
    #[error("the inset must be at least 0 and less than half a cell")]
    Inset,
}
