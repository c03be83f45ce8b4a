//! Lists that each frame fills anew keep their memory, so that a steady frame allocates nothing.

/// An empty list with the memory of another, whose items may borrow for another time.
pub(crate) fn recycle<Old, New>(list: Vec<Old>) -> Vec<New> {
    // The standard library collects in place when the items have one size.
    list.into_iter().filter_map(|_| None).collect()
}
