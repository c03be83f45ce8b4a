//! The times for which a body's file does not say where it is.

/// Times are compared with this many seconds to spare, for their rounding.
const SLACK: f64 = 1e-3;

/// Each has its start, its end, and a message that names the file and the line.
#[derive(Clone, Debug)]
pub struct Gaps(Vec<([f64; 2], String)>);

impl Gaps {
    /// All that lies outside some spans, which are in order. Each has a message for before it, and one for after.
    pub fn around(spans: impl IntoIterator<Item = ([f64; 2], [String; 2])>) -> Self {
        let (mut gaps, mut last) = (Vec::new(), None::<(f64, String)>);
        for ([from, to], [before, after]) in spans {
            let (start, message) = last.replace((to, after)).unwrap_or((f64::NEG_INFINITY, before));
            gaps.extend((from - start > 2.0 * SLACK).then_some(([start + SLACK, from - SLACK], message)));
        }
        gaps.extend(last.map(|(end, after)| ([end + SLACK, f64::INFINITY], after)));
        Self(gaps)
    }

    /// A time from `from` to `to` that is in a gap, with that one's message.
    pub fn within(&self, from: f64, to: f64) -> Option<(f64, &str)> {
        let ([start, end], message) = self.0.iter().find(|([start, end], _)| from < *end && to > *start)?;
        Some((if from > *start { from } else { to.min(*end) }, message))
    }

    /// The first span that has no gap.
    pub fn first_span(&self) -> Option<[f64; 2]> {
        Some([self.0.first()?.0[1] + SLACK, self.0.get(1)?.0[0] - SLACK])
    }
}
