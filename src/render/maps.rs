//! Globes' baked maps: which are kept, and which is being baked.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        mpsc::{Receiver, TryRecvError, channel},
    },
};

use super::{
    bake::{Bake, Baker, finest_made_up},
    draw::MapRequest,
    gpu::Gpu,
    workers::Workers,
};
use crate::frame::{look::Surface, mosaic::MapImage};

/// Maps this wide cost 350 KB a globe. They are kept, so that there is always one to draw with.
const SMALL: u32 = 256;
/// The bytes that wider ones may take, unless one frame needs more: three globes at the finest.
const BUDGET: u64 = 270 << 20;

/// What makes two globes' maps the same. Images are known by address, which `Baked` keeps taken.
type MapsKey = (Surface, u32, [u32; 3], [usize; 3], u32, bool);

fn key_of(MapRequest { maps, radius, .. }: &MapRequest) -> MapsKey {
    let [colour, night] = [&maps.colour, &maps.night].map(|image| image.as_ref().map_or(0, MapImage::address));
    let images = [colour, night, maps.height.as_ref().map_or(0, |image| Arc::as_ptr(image).addr())];
    let (accent, relief) = (maps.accent.to_array().map(f32::to_bits), ((maps.relief / radius) as f32).to_bits());
    (maps.surface, maps.seed, accent, images, relief, maps.cloud_height.is_some())
}

struct Baked {
    map_request: MapRequest,
    maps: [wgpu::TextureView; 2],
    /// The last frame that drew with it.
    used: u64,
}

impl Baked {
    /// Two maps of four bytes a texel, and a third more for their smaller levels.
    fn bytes(&self) -> u64 {
        self.maps.iter().map(|map| u64::from(map.texture().width()).pow(2)).sum::<u64>() * 8 / 3
    }
}

enum Baking {
    Recording(Receiver<Bake<2>>),
    Submitting(Bake<2>),
}

pub struct MapStore {
    pub baker: Arc<Baker>,
    /// Whether a frame waits for the maps that it wants, as a picture for a file does, or draws with what there is.
    pub patient: bool,
    pub budget: u64,
    /// By whether they are wider than `SMALL`.
    baked: HashMap<(MapsKey, bool), Baked>,
    /// What the last frame lacked, and the small maps of globes that no frame has drawn yet.
    wanted: Option<MapRequest>,
    foreseen: Vec<MapRequest>,
    baking: Option<(MapRequest, Baking)>,
    frame: u64,
    workers: Workers,
}

impl MapStore {
    pub fn new(gpu: &Gpu) -> Self {
        let (baked, wanted, foreseen, baking, workers) = Default::default();
        Self {
            baker: Arc::new(Baker::new(gpu)),
            patient: true,
            budget: BUDGET,
            baked,
            wanted,
            foreseen,
            baking,
            frame: 0,
            workers,
        }
    }

    /// Lets go of all maps, and plans the small ones of a new scene.
    pub fn foresee(&mut self, paintings: impl Iterator<Item = MapRequest>) {
        (self.baked, self.wanted, self.baking) = Default::default();
        let small = paintings.map(|map_request| (key_of(&map_request), MapRequest { width: SMALL, ..map_request }));
        self.foreseen = small.collect::<HashMap<MapsKey, MapRequest>>().into_values().collect();
    }

    pub fn is_busy(&self) -> bool {
        self.baking.is_some() || self.wanted.is_some() || !self.foreseen.is_empty()
    }

    /// The memory of the maps that may be evicted.
    pub fn bytes(&self) -> u64 {
        self.baked.iter().filter(|((_, wide), _)| *wide).map(|(_, baked)| baked.bytes()).sum()
    }

    /// The key of a globe's widest maps, and their width or 0.
    fn widest(&self, map_request: &MapRequest) -> ((MapsKey, bool), u32) {
        let key = key_of(map_request);
        let key = (key, self.baked.contains_key(&(key, true)));
        (key, self.baked.get(&key).map_or(0, |baked| baked.map_request.width))
    }

    fn keep(&mut self, map_request: MapRequest, maps: [wgpu::TextureView; 2]) {
        if map_request.width == SMALL || map_request.width > self.widest(&map_request).1 {
            self.baked.insert(
                (key_of(&map_request), map_request.width > SMALL),
                Baked { map_request, maps, used: self.frame },
            );
        }
    }

    /// The colour map and the relief map.
    pub fn get(&mut self, gpu: &Gpu, map_request: &MapRequest) -> Option<[wgpu::TextureView; 2]> {
        let own = map_request.maps.colour.as_ref().map_or(0, |image| image.width().next_power_of_two());
        let most = own.max(finest_made_up(gpu)).min(1 << gpu.device.limits().max_texture_dimension_2d.ilog2());
        let (wanted, width) =
            (MapRequest { width: map_request.width.min(most), ..map_request.clone() }, self.widest(map_request).1);
        if width < wanted.width && (self.patient || width == 0) {
            let now = MapRequest { width: if self.patient { wanted.width } else { SMALL }, ..map_request.clone() };
            let maps = self.baker.globe(&now).at_once(gpu);
            self.keep(now, maps);
        }
        let (key, width) = self.widest(map_request);
        if width < wanted.width && self.wanted.as_ref().is_none_or(|other| other.width < wanted.width) {
            self.wanted = Some(wanted);
        }
        let baked = self.baked.get_mut(&key)?;
        baked.used = self.frame;
        Some(baked.maps.clone())
    }

    /// Starts a frame: evicts what has been out of sight longest, and takes the baking one strip on.
    pub fn advance(&mut self, gpu: &Gpu) {
        while self.bytes() > self.budget {
            let idle = self.baked.iter().filter(|((_, wide), baked)| *wide && baked.used < self.frame);
            let Some((&oldest, _)) = idle.min_by_key(|(_, baked)| baked.used) else { break };
            self.baked.remove(&oldest);
        }
        self.frame += 1;
        let wanted = self.wanted.take();
        self.baking = match self.baking.take() {
            None => wanted.or_else(|| self.foreseen.pop()).map(|map_request| {
                let (baker, copy) = (self.baker.clone(), map_request.clone());
                let (sender, receiver) = channel();
                self.workers.spawn(move || sender.send(baker.globe(&copy)).ok());
                (map_request, Baking::Recording(receiver))
            }),
            Some((map_request, Baking::Recording(receiver))) => match receiver.try_recv() {
                Ok(bake) => Some((map_request, Baking::Submitting(bake))),
                Err(TryRecvError::Empty) => Some((map_request, Baking::Recording(receiver))),
                Err(TryRecvError::Disconnected) => None,
            },
            Some((map_request, Baking::Submitting(mut bake))) => {
                gpu.queue.submit(bake.strips.pop_front());
                if bake.strips.is_empty() {
                    return self.keep(map_request, bake.maps);
                }
                Some((map_request, Baking::Submitting(bake)))
            }
        };
    }
}
