//! Random tests over a tiny alphabet, where regexes are ambiguous and directives interact.

use anyhow::Result;
use fastrand::Rng;

use super::{Comparison, compare};

const SUFFIXES: &[&str] =
    &["", "", "", "-NEXT", "-SAME", "-NOT", "-DAG", "-DAG", "-LABEL", "-COUNT-2"];
const PIECES: &[&str] = &[
    "a",
    "b",
    "ab",
    " ",
    "1",
    "{{a|ab}}",
    "{{.*}}",
    "{{^}}",
    "{{$}}",
    "{{[ab]+}}",
    "{{(a|b){2} ?}}",
    "{{[[:space:]]}}",
    "{{[^a]}}",
    "[[X:a|ab]]",
    "[[X:[ab]*]]",
    "[[Y:.+]]",
    "[[X]]",
    "[[Y]]",
    "[[#N:]]",
    "[[#N+1]]",
    "[[#%x,H:]]",
    "[[#%d,N-2]]",
    "[[#]]",
];
const OPTIONS: &[&str] = &[
    "--match-full-lines",
    "--strict-whitespace",
    "--enable-var-scope",
    "--implicit-check-not=bbb",
    "--allow-deprecated-dag-overlap",
];

pub(super) fn compare_one(seed: u64) -> Result<Comparison> {
    let mut random = Rng::with_seed(seed);
    let mut text = |choices: &[&'static str], most: usize| -> String {
        (0..random.usize(1..=most)).map(|_| choices[random.usize(..choices.len())]).collect()
    };
    let output = text(&["a", "a", "b", "ab", "ab", " ", "1", "2", "\n", "\n"], 80);
    let test: String = (0..1 + seed % 4)
        .map(|_| format!("CHECK{}: {}\n", text(SUFFIXES, 1), text(PIECES, 3)))
        .collect();
    let options =
        OPTIONS.iter().filter(|_| random.u8(..8) == 0).chain(&["-DX=a", "-DY=b", "-D#N=1"]);
    let arguments: Vec<String> = options.map(|option| (*option).to_owned()).collect();
    compare(&format!("{test:?} on {output:?} with {arguments:?}"), &test, &output, &arguments)
}
