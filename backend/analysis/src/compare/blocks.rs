//! Pairs the blocks of two versions, by where their instructions went.

use super::listing::Listing;
use super::pairing::Pairing;

pub fn pair(sides: &[Listing; 2], instructions: &Pairing) -> Pairing {
    let mut blocks = Pairing::new(sides.each_ref().map(Listing::block_count));
    if blocks.is_exhausted() {
        return blocks;
    }
    blocks.join([0, 0]);

    let blocks_of = |pair: [usize; 2]| [0, 1].map(|side| sides[side].block_of[pair[side]] as usize);
    let mut votes: Vec<_> = instructions.pairs().map(blocks_of).collect();
    votes.sort_unstable();
    let mut tallies: Vec<_> = votes.chunk_by(|a, b| a == b).collect();
    tallies.sort_by_key(|tally| std::cmp::Reverse(tally.len()));
    tallies.iter().for_each(|tally| blocks.join(tally[0]));

    // Empty blocks, and those with nothing left of what they had.
    blocks.join_in_order(&blocks.gaps(), |_, _| Some(0));

    // A block that was split lives on in its first part, which its branches go to, and not in its
    // largest. Likewise for blocks that were merged.
    for mut pair in blocks.pairs().collect::<Vec<_>>() {
        for side in [0, 1] {
            let mut earlier = pair;
            while earlier[side] > 0 && blocks.partner(side, earlier[side] - 1).is_none() {
                earlier[side] -= 1;
                if votes.binary_search(&earlier).is_ok() {
                    blocks.part(pair);
                    blocks.join(earlier);
                    pair = earlier;
                }
            }
        }
    }
    blocks
}
