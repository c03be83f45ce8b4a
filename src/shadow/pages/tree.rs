//! The quadtree of a paged slice. It spans the square from -1 to 1 in *page coordinates*.

use glam::{DVec2, I64Vec2};

use crate::shadow::cache::allocator::TILE;

/// A square of the quadtree. The four of level 0 meet at the origin, where f32 is finest.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Page {
    pub level: i32,
    /// Its least corner, in its own widths.
    pub at: I64Vec2,
}

impl Page {
    /// Its quarters are the four pages of level 0.
    pub fn roots() -> [Self; 4] {
        Self::four_from(0, I64Vec2::NEG_ONE)
    }

    /// Row by row.
    pub fn quarters(self) -> [Self; 4] {
        Self::four_from(self.level + 1, self.at * 2)
    }

    fn four_from(level: i32, first: I64Vec2) -> [Self; 4] {
        [I64Vec2::ZERO, I64Vec2::X, I64Vec2::Y, I64Vec2::ONE].map(|step| Self { level, at: first + step })
    }

    pub fn width(self) -> f64 {
        1.0 / (1_u64 << self.level) as f64
    }

    /// The least and the greatest corner.
    pub fn corners(self) -> [DVec2; 2] {
        [self.at, self.at + 1].map(|corner| corner.as_dvec2() * self.width())
    }

    pub fn centre(self) -> DVec2 {
        (self.at.as_dvec2() + 0.5) * self.width()
    }

    /// Between its tile's texels. The outer ones lie on its rim, so that filtering needs no neighbour.
    pub fn texel(self) -> f64 {
        self.width() / f64::from(TILE - 1)
    }
}

/// The light in a page, or in one layer of it.
pub(crate) enum Node {
    /// No pixel reads it. The layer above reaches down through it.
    Unread,
    /// Pixels may read it, and the layer above holds their light.
    AsAbove,
    Lit,
    Dark,
    Tile(Leaf),
    Quarters(Box<[Node; 4]>),
    /// From the star down.
    Layers(Vec<Layer>),
}

#[derive(Clone, Copy)]
pub(crate) struct Leaf {
    /// Among the slice's tiles.
    pub index: u32,
    pub page: Page,
    /// A depth above all that reads it, as from [`round_up`].
    pub ceiling: f32,
}

pub(crate) struct Layer {
    /// The depth below which it starts, as from [`round_up`].
    pub ceiling: f32,
    pub node: Node,
}

impl Node {
    /// Four quarters, or the one constant that serves for all of them.
    pub fn of_quarters(quarters: [Self; 4]) -> Self {
        let all = |is: fn(&Self) -> bool| -> bool { quarters.iter().all(is) };
        if all(|node| matches!(node, Self::Unread)) {
            Self::Unread
        } else if all(|node| matches!(node, Self::Lit)) {
            Self::Lit
        } else if all(|node| matches!(node, Self::Dark)) {
            Self::Dark
        } else {
            Self::Quarters(Box::new(quarters))
        }
    }

    /// Makes its tiles' indices count from another than 0.
    pub fn count_from(&mut self, first: u32) {
        match self {
            Self::Unread | Self::AsAbove | Self::Lit | Self::Dark => {}
            Self::Tile(leaf) => leaf.index += first,
            Self::Quarters(quarters) => quarters.iter_mut().for_each(|node| node.count_from(first)),
            Self::Layers(layers) => layers.iter_mut().for_each(|layer| layer.node.count_from(first)),
        }
    }

    /// Calls `visit` for each page that may be less than fully lit.
    pub fn for_each_shaded(&self, page: Page, visit: &mut impl FnMut(Page)) {
        match self {
            Self::Unread | Self::AsAbove | Self::Lit => {}
            Self::Dark | Self::Tile(_) => visit(page),
            Self::Quarters(quarters) => {
                for (node, quarter) in quarters.iter().zip(page.quarters()) {
                    node.for_each_shaded(quarter, visit);
                }
            }
            Self::Layers(layers) => layers.iter().for_each(|layer| layer.node.for_each_shaded(page, visit)),
        }
    }
}

/// The least 16-bit float that is at least `depth`. The directory stores depths so.
pub(crate) fn round_up(depth: f64) -> f32 {
    let step = (depth.abs().log2().floor() - 10.0).max(-14.0).exp2();
    ((depth / step).ceil() * step) as f32
}

#[cfg(all(test, feature = "app"))]
mod tests {
    #[test]
    fn depths_round_up_to_the_next_16_bit_float() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let depth = (rng.f64() - 0.5) * (rng.f64() * 24.0 - 10.0).exp2();
            let rounded = super::round_up(depth);
            assert_eq!(half::f16::from_f32(rounded).to_f32(), rounded);
            assert!((0.0..=(depth.abs() / 1024.0).max(6.2e-5)).contains(&(f64::from(rounded) - depth)), "{depth}");
        }
    }
}
