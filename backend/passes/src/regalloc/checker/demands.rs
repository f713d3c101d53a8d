//! What later code needs at one point: pairs of a lane and a place that must hold the same value.

use smallvec::SmallVec;

use super::numbering::{Lane, Numbering, Place, PlaceKind};
use super::registers::Set;
use super::snapshots::{EMPTY, LANES_IN_LEAF, Snapshot, Snapshots};

pub struct Demands {
    pub snapshots: Snapshots,
    /// Includes every register that is demanded.
    pub registers: Set,
    /// Includes every demand made since the log was last emptied.
    pub log: Vec<(Lane, Place)>,
    pub keeps_log: bool,
    places_of: Vec<SmallVec<[Place; 2]>>,
    lanes_in: Vec<SmallVec<[Lane; 2]>>,
    /// Nothing writes the others, so nobody asks which lanes are in them.
    is_writable: Vec<bool>,
    register_places: u32,
    parts: u32,
    /// The demands are those of `base`, except in the `changed` leaves.
    base: Snapshot,
    changed: Vec<usize>,
    is_changed: Vec<bool>,
}

impl Demands {
    pub fn new(numbering: &Numbering, keeps_log: bool) -> Self {
        let leaf_count = numbering.lane_count().div_ceil(LANES_IN_LEAF as usize);
        let is_writable = |place| {
            place < numbering.lost()
                || !matches!(numbering.place_kind(place), PlaceKind::Lost | PlaceKind::Constant(_))
        };
        Self {
            snapshots: Snapshots::new(numbering.lane_count()),
            registers: Set::default(),
            log: Vec::new(),
            keeps_log,
            places_of: vec![SmallVec::new(); leaf_count * LANES_IN_LEAF as usize],
            lanes_in: vec![SmallVec::new(); numbering.place_count()],
            is_writable: (0..numbering.place_count() as Place).map(is_writable).collect(),
            register_places: numbering.lost(),
            parts: numbering.parts,
            base: EMPTY,
            changed: Vec::new(),
            is_changed: vec![false; leaf_count],
        }
    }

    pub fn contains(&self, lane: Lane, place: Place) -> bool {
        self.places_of[lane as usize].contains(&place)
    }

    #[inline]
    pub fn insert(&mut self, lane: Lane, place: Place) {
        if self.contains(lane, place) {
            return;
        }
        self.places_of[lane as usize].push(place);
        if self.is_writable[place as usize] {
            self.lanes_in[place as usize].push(lane);
        }
        if place < self.register_places {
            self.registers.insert((place >> (self.parts - 1)) as usize);
        }
        if self.keeps_log {
            self.log.push((lane, place));
        }
        self.touch(lane);
    }

    #[inline]
    pub fn remove(&mut self, lane: Lane, place: Place) {
        if take(&mut self.places_of[lane as usize], place) {
            take(&mut self.lanes_in[place as usize], lane);
            self.touch(lane);
        }
    }

    /// Removes one of the demands for `lane`, if there is any.
    #[inline]
    pub fn pop_place_of(&mut self, lane: Lane) -> Option<Place> {
        let place = self.places_of[lane as usize].pop()?;
        take(&mut self.lanes_in[place as usize], lane);
        self.touch(lane);
        Some(place)
    }

    /// Removes one of the demands on `place`, if there is any.
    #[inline]
    pub fn pop_lane_in(&mut self, place: Place) -> Option<Lane> {
        let lane = self.lanes_in[place as usize].pop()?;
        take(&mut self.places_of[lane as usize], place);
        self.touch(lane);
        Some(lane)
    }

    pub fn save(&mut self) -> Snapshot {
        self.changed.sort_unstable();
        let mut demands = Vec::new();
        let mut leaves = Vec::with_capacity(self.changed.len());
        for position in self.changed.drain(..) {
            self.is_changed[position] = false;
            demands.clear();
            for lane in (position as Lane * LANES_IN_LEAF..).take(LANES_IN_LEAF as usize) {
                demands.extend(self.places_of[lane as usize].iter().map(|&place| (lane, place)));
            }
            demands.sort_unstable();
            leaves.push((position, self.snapshots.leaf(&demands)));
        }
        self.base = self.snapshots.replace(self.base, &leaves);
        self.base
    }

    /// Goes from what was last saved to `set`.
    pub fn load(&mut self, set: Snapshot) {
        let (mut gone, mut come) = (Vec::new(), Vec::new());
        self.snapshots.compare(self.base, set, &mut |old, new| {
            gone.extend(old.iter().filter(|demand| new.binary_search(demand).is_err()));
            come.extend(new.iter().filter(|demand| old.binary_search(demand).is_err()));
        });
        gone.into_iter().for_each(|(lane, place)| self.remove(lane, place));
        come.into_iter().for_each(|(lane, place)| self.insert(lane, place));
        self.changed.drain(..).for_each(|position| self.is_changed[position] = false);
        self.base = set;
    }

    #[inline]
    fn touch(&mut self, lane: Lane) {
        let position = (lane / LANES_IN_LEAF) as usize;
        if !std::mem::replace(&mut self.is_changed[position], true) {
            self.changed.push(position);
        }
    }
}

#[inline]
fn take(list: &mut SmallVec<[u32; 2]>, item: u32) -> bool {
    list.iter().rposition(|&found| found == item).map(|at| list.swap_remove(at)).is_some()
}
