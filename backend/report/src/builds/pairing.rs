//! Finds each kernel of one build in another.
//!
//! Builds lie under different roots, in archives of different names, and in Triton's folders that
//! are named by a hash. So two paths match by how they end, and the longest match wins.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::Kernel;

/// A kernel of the old build, of the new one, or of both.
#[derive(Clone, Copy, Debug)]
pub struct Pair<'a> {
    pub versions: [Option<&'a Kernel>; 2],
    /// Several had this name in a file of this name, and these two are the most alike.
    pub is_guess: bool,
}

/// The parts of a path beyond this many, counted from its end, are not looked at.
const DEEPEST: usize = 24;

struct Entry<'a> {
    kernel: &'a Kernel,
    /// The file's name first.
    path: Vec<&'a str>,
    /// How many parts of the path lie below the folder that has all the files of the build.
    below_root: usize,
}

type Sides<'a, 'b> = [Vec<&'b Entry<'a>>; 2];

/// Each kernel is in one pair. Those of the new build come first, in its order.
pub fn pair<'a>(old: &'a [Kernel], new: &'a [Kernel]) -> Vec<Pair<'a>> {
    let entries = [old, new].map(Entry::all);
    let is_one_file = |kernels: &[Kernel]| kernels.iter().all(|it| it.file == kernels[0].file);
    let shallowest = usize::from(!is_one_file(old) || !is_one_file(new));
    let deepest = entries.iter().flatten().map(|it| it.path.len()).max().unwrap_or(0);

    let mut pairs = Vec::new();
    let mut left: Sides = entries.each_ref().map(|side| side.iter().collect());
    for depth in (shallowest..=deepest).rev() {
        let place =
            |it: &Entry<'a>| (it.path[..depth.min(it.path.len())].to_vec(), &it.kernel.name);
        let mut choose = |sides| pair_namesakes(sides, &mut pairs);
        let exact = |it: &Entry<'a>| Some((place(it), &it.kernel.configuration, it.kernel.gpu));
        left = in_groups(left, exact, &mut choose);
        // Regenerating a test often changes its prefixes, and the GPU is all that is left to go by.
        let by_gpu = |it: &Entry<'a>| Some((place(it), it.kernel.gpu));
        left = in_groups(left, by_gpu, &mut choose);
        // Only the very same file can be for another GPU now. Elsewhere that is another kernel.
        let by_configuration = |it: &Entry<'a>| {
            (depth >= it.below_root || shallowest == 0)
                .then(|| (place(it), &it.kernel.configuration))
        };
        left = in_groups(left, by_configuration, &mut choose);
    }
    let [removed, added] = left.map(|side| side.into_iter().map(|entry| Some(entry.kernel)));
    let alone = added.map(|it| [None, it]).chain(removed.map(|it| [it, None]));
    pairs.extend(alone.map(|versions| Pair { versions, is_guess: false }));
    pairs.sort_by_key(|pair| {
        let [old, new] = pair.versions.map(|it| it.map(|it| (it.document, it.index)));
        (new.is_none(), new, old)
    });
    pairs
}

/// The parts of `path`, the last first.
pub(super) fn parts(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).take(DEEPEST)
}

/// The length of the folder that all of `paths` start with, with its slash.
pub(super) fn root_length<'a>(mut paths: impl Iterator<Item = &'a str>) -> usize {
    let first = paths.next().unwrap_or_default().as_bytes();
    let shared = paths.fold(first.len(), |shared, path| {
        first[..shared].iter().zip(path.as_bytes()).take_while(|(a, b)| a == b).count()
    });
    first[..shared].iter().rposition(|byte| b"/\\".contains(byte)).map_or(0, |slash| slash + 1)
}

impl<'a> Entry<'a> {
    fn all(kernels: &'a [Kernel]) -> Vec<Self> {
        let root = root_length(kernels.iter().map(|kernel| kernel.file.as_str()));
        let entry = |kernel: &'a Kernel| Self {
            kernel,
            path: parts(&kernel.file).collect(),
            below_root: parts(&kernel.file[root..]).count(),
        };
        kernels.iter().map(entry).collect()
    }
}

/// Gives `choose` the entries of each key that both sides have, and returns all that are left.
fn in_groups<'a, 'b, K: Hash + Eq>(
    sides: Sides<'a, 'b>,
    key: impl Fn(&Entry<'a>) -> Option<K>,
    mut choose: impl FnMut(Sides<'a, 'b>) -> Sides<'a, 'b>,
) -> Sides<'a, 'b> {
    if sides.iter().any(Vec::is_empty) {
        return sides;
    }
    let (mut groups, mut left) = (FxHashMap::<K, Sides>::default(), Sides::default());
    for (side, entries) in sides.into_iter().enumerate() {
        for entry in entries {
            key(entry).map_or(&mut left, |key| groups.entry(key).or_default())[side].push(entry);
        }
    }
    for group in groups.into_values() {
        let [old, new] = if group.iter().any(Vec::is_empty) { group } else { choose(group) };
        left[0].extend(old);
        left[1].extend(new);
    }
    left
}

/// Pairs as many as the smaller side has.
fn pair_namesakes<'a, 'b>(sides: Sides<'a, 'b>, pairs: &mut Vec<Pair<'a>>) -> Sides<'a, 'b> {
    if sides.iter().all(|side| side.len() == 1) {
        return by_size(sides, false, pairs);
    }
    let same = |it: &Entry| Some((it.kernel.fingerprint, it.kernel.figures.lds_bytes));
    let mut left = in_groups(sides, same, |sides| by_size(sides, false, pairs));
    // Tunings differ in their workgroups and tiles, which a change to the compiler mostly keeps.
    for [with_matrix, with_lds] in [[true, true], [true, false], [false, true]] {
        let tuning = |Entry { kernel, .. }: &Entry| {
            let matrix = kernel.matrix_instructions.filter(|_| with_matrix);
            Some((kernel.workgroup_size, matrix, kernel.figures.lds_bytes.filter(|_| with_lds)))
        };
        left = in_groups(left, tuning, |sides| by_size(sides, true, pairs));
    }
    by_size(left, true, pairs)
}

/// Pairs in the order of size. The side that has more leaves out those that fit least.
fn by_size<'a, 'b>(
    mut sides: Sides<'a, 'b>,
    is_guess: bool,
    pairs: &mut Vec<Pair<'a>>,
) -> Sides<'a, 'b> {
    let size = |entry: &Entry| entry.kernel.figures.instructions.unwrap_or(0);
    for side in &mut sides {
        side.sort_by_key(|it| (size(it), it.kernel.document, it.kernel.index));
    }
    let larger = usize::from(sides[1].len() > sides[0].len());
    let mut spare = sides[larger].len() - sides[1 - larger].len();
    let mut candidates = sides[larger].iter().copied().peekable();
    let mut left = Sides::default();
    for entry in &sides[1 - larger] {
        let distance = |other: &Entry| size(other).abs_diff(size(entry));
        let Some(mut best) = candidates.next() else { break };
        while let Some(next) = candidates.next_if(|next| {
            spare > 0 && (distance(next) < distance(best) || size(next) < size(entry))
        }) {
            left[larger].push(std::mem::replace(&mut best, next));
            spare -= 1;
        }
        let mut versions = [Some(entry.kernel); 2];
        versions[larger] = Some(best.kernel);
        pairs.push(Pair { versions, is_guess });
    }
    left[larger].extend(candidates);
    left
}
