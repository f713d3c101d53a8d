//! The x axis of every chart: a function's instructions, counted without `DBG_*`.

use std::ops::Range;

use mirscope_analysis::{Measure, Point, Pressure};
use mirscope_mir::Function;

/// Translates between indices into a function's instructions and places on the axis.
pub struct Numbering {
    /// The index of the instruction at each place.
    indices: Vec<usize>,
    /// For each index, and for the end: how many instructions before it have a place.
    places: Vec<u32>,
}

impl Numbering {
    pub fn new(function: &Function) -> Self {
        let (mut indices, mut places) = (Vec::new(), vec![0]);
        for (index, instruction) in function.instructions().iter().enumerate() {
            if !instruction.is_debug() {
                indices.push(index);
            }
            places.push(indices.len() as u32);
        }
        Self { indices, places }
    }

    pub fn length(&self) -> u32 {
        self.indices.len() as u32
    }

    pub fn indices(&self) -> impl Iterator<Item = usize> {
        self.indices.iter().copied()
    }

    /// A debug instruction gets the place of the next real one.
    pub fn place(&self, index: usize) -> u32 {
        self.places[index]
    }

    /// Like [`Self::place`], but never past the end. `None` if there are no instructions.
    pub fn nearest(&self, index: usize) -> Option<u32> {
        Some(self.place(index).min(self.length().checked_sub(1)?))
    }

    pub fn span(&self, indices: Range<usize>) -> Range<u32> {
        self.place(indices.start)..self.place(indices.end)
    }

    pub fn point(&self, point: Point) -> u32 {
        let index = point.instruction();
        self.place(index) + self.place(index + point.0 as usize % 2)
    }

    /// What the instruction at each place needs.
    pub fn needed(&self, pressure: &Pressure, measure: Measure) -> Vec<u32> {
        self.indices().map(|index| pressure.during(index, measure)).collect()
    }

    /// The places of the instructions whose indices are `wanted`.
    pub fn places_where(&self, wanted: impl Fn(usize) -> bool) -> Vec<u32> {
        self.indices().filter(|&index| wanted(index)).map(|index| self.place(index)).collect()
    }
}
