//! A long common subsequence of two lists of keys.

use imara_diff::{Algorithm, Diff, InternedInput, Token};

/// imara-diff takes quadratic time over a run of frequent keys, so it gets this many at a time.
const WINDOW: usize = 4096;

/// The positions of its members on both sides, in order.
pub fn common([before, after]: [impl Iterator<Item = u64>; 2]) -> Vec<[usize; 2]> {
    let mut input = InternedInput::default();
    input.update_before(before);
    input.update_after(after);
    let (sides, kinds) = ([&input.before[..], &input.after[..]], input.interner.num_tokens());
    // A window cannot see past a long insertion, which only matters where keys tell places apart.
    let is_repetitive = (kinds as usize).pow(2) < 4 * sides[0].len().max(sides[1].len());
    let (mut pairs, mut starts) = (Vec::new(), [0, 0]);
    loop {
        let rests = [0, 1].map(|side| &sides[side][starts[side]..]);
        let is_last = !is_repetitive || rests.iter().any(|rest| rest.len() <= WINDOW);
        let windows = rests.map(|rest| if is_last { rest } else { &rest[..WINDOW] });
        let found = diff(windows, kinds).into_iter();
        // The second half is looked at again, with what follows it.
        let settled = found.take_while(|pair| is_last || pair[0].min(pair[1]) < WINDOW / 2);
        let count = pairs.len();
        pairs.extend(settled.map(|pair| [0, 1].map(|side| starts[side] + pair[side])));
        if is_last {
            return pairs;
        }
        let next = pairs[count..].last().map(|last| last.map(|position| position + 1));
        let is_far = |next: &[usize; 2]| next[0] + next[1] >= starts[0] + starts[1] + WINDOW / 4;
        starts = next.filter(is_far).unwrap_or(starts.map(|start| start + WINDOW / 2));
    }
}

fn diff([before, after]: [&[Token]; 2], kinds: u32) -> Vec<[usize; 2]> {
    let mut diff = Diff::default();
    diff.compute_with(Algorithm::Myers, before, after, kinds);
    let before = (0..before.len()).filter(|at| !diff.is_removed(*at as u32));
    let after = (0..after.len()).filter(|at| !diff.is_added(*at as u32));
    before.zip(after).map(Into::into).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_removals_among_many_twins_are_all_that_differs() {
        let before: Vec<u64> = (0..5 * WINDOW as u64).map(|at| at * at % 7).collect();
        let kept = before.iter().enumerate().filter(|(at, _)| at % 3000 != 5);
        let after: Vec<u64> = kept.map(|(_, key)| *key).collect();
        let pairs = common([&before, &after].map(|keys| keys.iter().copied()));
        assert_eq!(pairs.len(), after.len());
        assert!(pairs.iter().all(|&[old, new]| before[old] == after[new]));
        assert!(pairs.is_sorted_by(|first, next| first[0] < next[0] && first[1] < next[1]));
    }
}
