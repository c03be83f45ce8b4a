//! Keeps the plan's list of slices in step with the cache, and rewrites only those that have changed.

use std::hint::black_box;

use super::{SliceCache, Use};
use crate::shadow::{cache::published::Published, frame::Settings, plan::Plan, tier::cpu_light::CpuLight};

impl SliceCache {
    /// Brings the plan's slices, which are still the last frame's, up to date. It adds the shade of each receiver that
    /// has a slice of its own, and ends the frame.
    pub fn publish(&mut self, settings: &Settings, cpu: &mut CpuLight, plan: &mut Plan) {
        let total = self.move_slices(plan);
        let mut count = 0;
        for (key, entry) in self.entries.iter_mut() {
            if std::mem::replace(&mut entry.this_frame, Use::Unused) != Use::Asleep {
                let describe = || Published::new(key, &entry.content, count, settings, plan);
                entry.published = entry.content.has_texels().then(describe).flatten();
            } else if let Some(published) = &mut entry.published {
                published.keep(plan);
            }
            count += usize::from(entry.published.is_some());

            let Some(cause) = entry.cause else { continue };
            match &entry.published {
                Some(published) => plan.shades.push(published.shade(key, cause, None)),
                None if entry.content.is_needed() => {
                    plan.shades.extend(entry.content.set().map(|set| cpu.without_room(key, set)));
                }
                None => {}
            }
        }
        plan.resize_slices(total);
    }

    /// Moves the last frame's slices to their new places in the plan, with room for the rest. Returns the number of all.
    fn move_slices(&mut self, plan: &mut Plan) -> usize {
        let mut count = 0;
        self.moves.clear();
        for entry in self.entries.values_mut() {
            if !entry.content.has_texels() {
                continue;
            }
            if let Some(published) = &mut entry.published {
                let last = std::mem::replace(&mut published.index, count);
                // As in `read_ahead`.
                black_box((entry.this_frame == Use::Updated).then(|| plan.slices[last].planes.first().copied()));
                self.moves.extend((last != count).then_some([last, count]));
            }
            count += 1;
        }
        plan.resize_slices(count.max(plan.slices.len()));
        // In this order, none takes the place of one that has yet to move.
        let (down, up) =
            (self.moves.iter().filter(|[from, to]| to < from), self.moves.iter().filter(|[from, to]| to > from));
        down.chain(up.rev()).for_each(|&[from, to]| plan.swap_slices(from, to));
        count
    }
}
