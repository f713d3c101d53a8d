//! Turns patterns into code, by filling in their regexes and variables.

use mirscope_lit::filecheck::{Directive, Piece, pieces, shortest_match};
use rustc_hash::FxHashMap;

/// A stretch of a pattern.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    /// A text that it matches.
    pub sample: String,
    /// It matches no other text, blanks aside.
    pub is_exact: bool,
    /// A variable that is defined again gets a new name, such as `VALUE_2`.
    pub variable: Option<String>,
}

#[derive(Default)]
pub(crate) struct Filler<'a> {
    samples: FxHashMap<&'a str, Part>,
    /// Each with the number of its definitions.
    variables: FxHashMap<&'a str, (Part, u32)>,
}

impl<'a> Filler<'a> {
    pub fn start_function(&mut self) {
        self.variables = FxHashMap::default();
    }

    pub fn knows(&self, variable: &str) -> bool {
        self.variables.contains_key(variable)
    }

    pub fn fill(&mut self, directive: &Directive<'a>) -> Vec<Part> {
        let pattern = directive.pattern.trim();
        let split = (!directive.is_literal).then(|| pieces(pattern).ok()).flatten();
        self.fill_pieces(&split.unwrap_or_else(|| vec![Piece::Text(pattern)]))
    }

    pub fn fill_pieces(&mut self, pieces: &[Piece<'a>]) -> Vec<Part> {
        pieces.iter().map(|piece| self.part(*piece)).collect()
    }

    fn part(&mut self, piece: Piece<'a>) -> Part {
        match piece {
            Piece::Text(text) => Part::new(text, true),
            Piece::Regex(regex) => self.sample(regex),
            Piece::Definition { name, regex } => self.define(name, regex),
            Piece::Use(name) => self.look_up(name),
            Piece::Numeric(block) => {
                let block = block.rsplit(',').next().unwrap_or(block).trim();
                match block.strip_suffix(':') {
                    Some(name) => self.define(name.trim(), "[0-9]"),
                    None if self.variables.contains_key(block) => self.look_up(block),
                    None => Part::new("0", false),
                }
            }
        }
    }

    fn sample(&mut self, regex: &'a str) -> Part {
        let make = || match shortest_match(regex) {
            Some((text, _)) if regex.trim_matches([' ', '^', '$', '+', '*']).is_empty() => {
                Part::new(&text, true)
            }
            Some((text, is_only)) => Part::new(&text.replace(char::is_whitespace, " "), is_only),
            None => Part::new("", false),
        };
        self.samples.entry(regex).or_insert_with(make).clone()
    }

    fn define(&mut self, name: &'a str, regex: &'a str) -> Part {
        let mut part = self.sample(regex);
        let count = 1 + self.variables.get(name).map_or(0, |(_, count)| *count);
        let bare = name.trim_start_matches('$');
        if !part.is_exact {
            part.variable =
                Some(if count == 1 { bare.to_owned() } else { format!("{bare}_{count}") });
        }
        self.variables.insert(name, (part.clone(), count));
        part
    }

    /// A variable of another function, or of the command line, can be anything.
    fn look_up(&mut self, name: &'a str) -> Part {
        match self.variables.get(name) {
            Some((part, _)) => part.clone(),
            None => self.define(name, ".*"),
        }
    }
}

impl Part {
    pub fn new(sample: &str, is_exact: bool) -> Self {
        Self { sample: sample.to_owned(), is_exact, variable: None }
    }
}

pub(crate) fn sample(parts: &[Part]) -> String {
    parts.iter().map(|part| part.sample.as_str()).collect()
}
