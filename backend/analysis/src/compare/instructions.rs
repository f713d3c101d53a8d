//! Pairs the instructions of two versions, from the strongest evidence to the weakest.
//!
//! Data flow comes first, as it holds wherever an instruction has gone. What it leaves open is
//! settled by order, between the pairs that are known.

use mirscope_mir::{Register, VirtualName};

use super::flow::{Detail, Flow, Identity};
use super::hash;
use super::listing::Listing;
use super::pairing::Pairing;

pub fn pair(sides: &[Listing; 2]) -> Pairing {
    let mut matcher = Matcher {
        sides,
        flows: sides.each_ref().map(Flow::new),
        pairing: Pairing::new(sides.each_ref().map(|side| side.instructions.len())),
    };
    let steps = [
        Matcher::by_flow,
        Matcher::by_flow,
        Matcher::by_flow_of_opcodes,
        Matcher::by_neighbours,
        Matcher::by_register_names,
        Matcher::by_shape,
        Matcher::by_flow,
        Matcher::by_role,
    ];
    for step in steps {
        if !matcher.pairing.is_exhausted() {
            step(&mut matcher);
        }
    }
    matcher.pairing
}

struct Matcher<'a> {
    sides: &'a [Listing<'a>; 2],
    flows: [Flow; 2],
    pairing: Pairing,
}

impl Matcher<'_> {
    /// A change spoils the ancestry of what follows from it and the descent of what leads to it,
    /// but seldom both for one instruction. Each pair found stops the spoiling in the next round.
    fn by_flow(&mut self) {
        let ancestries = self.fingerprints(|flow, known| flow.ancestries(Detail::Shapes, known));
        let descents = self.fingerprints(|flow, known| flow.descents(Detail::Shapes, known));
        if ancestries[0] == ancestries[1] && descents[0] == descents[1] {
            return (0..ancestries[0].len()).for_each(|at| self.pairing.join([at, at]));
        }
        self.pairing.join_unique(|side, at| hash((ancestries[side][at], descents[side][at])));
        self.pairing.join_unique(|side, at| ancestries[side][at]);
        self.pairing.join_unique(|side, at| descents[side][at]);
    }

    /// New constants all over, such as offsets, spoil every fingerprint that has them in it.
    fn by_flow_of_opcodes(&mut self) {
        let ancestries = self.fingerprints(|flow, known| flow.ancestries(Detail::Opcodes, known));
        let descents = self.fingerprints(|flow, known| flow.descents(Detail::Opcodes, known));
        self.pairing.join_unique(|side, at| {
            let prints = [ancestries[side][at], descents[side][at]];
            // An opcode alone is too little to call something a move.
            let is_isolated = prints == [self.flows[side].opcodes[at]; 2];
            if is_isolated { self.flows[side].shapes[at] } else { hash(prints) }
        });
    }

    /// The same shape, next to the same paired instructions.
    fn by_neighbours(&mut self) {
        let neighbours = self.fingerprints(Flow::neighbours);
        let gaps = self.pairing.gaps();
        for direction in [0, 1] {
            self.pairing.join_in_order(&gaps, |side, at| {
                let neighbours = neighbours[side][at][direction];
                (neighbours != 0).then(|| hash((self.flows[side].shapes[at], neighbours)))
            });
        }
    }

    /// A pass keeps the names of registers, while two builds do not. The pairs so far say which.
    fn by_register_names(&mut self) {
        let name = |side: usize, at| result_name(&self.sides[side], at);
        let (mut named, mut kept) = (0, 0);
        for [before, after] in self.pairing.pairs() {
            if let (Some(before), Some(after)) = (name(0, before), name(1, after)) {
                named += 1;
                kept += usize::from(before == after);
            }
        }
        if named == 0 || kept * 100 < named * 99 {
            return;
        }
        let with_opcode = |side: usize, at| Some(name(side, at)? ^ self.flows[side].opcodes[at]);
        self.pairing.join_in_order(&self.pairing.gaps(), with_opcode);
        self.pairing.join_in_order(&self.pairing.gaps(), name);
    }

    fn by_shape(&mut self) {
        let surroundings = self.flows.each_ref().map(Flow::surroundings);
        self.pairing.join_in_order(&self.pairing.gaps(), |side, at| Some(surroundings[side][at]));
        let gaps = self.pairing.gaps();
        self.pairing.join_in_order(&gaps, |side, at| Some(self.flows[side].shapes[at]));
    }

    /// What is left has changed: its operands, or its opcode while its inputs or readers stayed.
    fn by_role(&mut self) {
        let gaps = self.pairing.gaps();
        self.pairing.join_in_order(&gaps, |side, at| Some(self.flows[side].opcodes[at]));
        for direction in [0, 1] {
            let neighbours = self.fingerprints(Flow::neighbours);
            let key = |side: usize, at: usize| {
                Some(neighbours[side][at][direction]).filter(|&it| it != 0)
            };
            self.pairing.join_in_order(&self.pairing.gaps(), key);
        }
    }

    fn fingerprints<T>(&self, compute: impl Fn(&Flow, Identity) -> T) -> [T; 2] {
        [0, 1].map(|side| {
            compute(&self.flows[side], &|at| {
                let partner = self.pairing.partner(side, at)?;
                Some([at, partner][side] as u64)
            })
        })
    }
}

/// The virtual register, and the part of it, that an instruction writes.
fn result_name(listing: &Listing, at: usize) -> Option<u64> {
    let result =
        listing.instructions[at].operands().first()?.as_register().filter(|it| it.is_def())?;
    let Register::Virtual(id) = result.register else { return None };
    Some(match listing.function.virtual_register(id).name {
        VirtualName::Numbered(number) => hash((number, result.sub_register)),
        VirtualName::Named(name) => hash((listing.function.text(name), result.sub_register)),
    })
}
