//! Turns directives into checks that are ready to match, and rejects those that make no sense.

use rustc_hash::{FxHashMap, FxHashSet};

use super::numeric::{Block, Format};
use super::piece::split_name;
use super::search::{RegexId, Regexes};
use super::{Directive, Error, Kind, Options, Piece, directives, pieces};

pub(super) struct Program<'a> {
    /// The test's, followed by the implicit `-NOT`s.
    pub checks: Vec<Check<'a>>,
    pub regexes: Regexes,
    pub variables: FxHashMap<&'a str, Value>,
}

pub(super) struct Check<'a> {
    pub directive: Directive<'a>,
    pub parts: Vec<Part<'a>>,
}

pub(super) enum Part<'a> {
    Text(&'a str),
    Regex {
        regex: RegexId,
        defines: Option<&'a str>,
    },
    /// A variable of an earlier line.
    Use(&'a str),
    /// What the part with this index matched.
    Repeat(usize),
    /// With the regex for any number in its format.
    Numeric(Block<'a>, RegexId),
}

#[derive(Clone, Debug)]
pub(super) enum Value {
    Text(String),
    Number(i128),
}

pub(super) fn compile<'a>(test: &'a str, options: &'a Options) -> Result<Program<'a>, Error> {
    options.validate_prefixes()?;
    let mut compiler = Compiler {
        options,
        regexes: Regexes::new(options.ignores_case),
        texts: FxHashSet::default(),
        numbers: FxHashMap::default(),
    };
    let mut variables = FxHashMap::default();
    for definition in &options.definitions {
        let defined = compiler.define(definition, &variables);
        variables.extend([
            defined.map_err(|problem| Error::new(0, format!("-D{definition}: {problem}")))?
        ]);
    }

    let implicit = options.forbidden.iter().map(|pattern| {
        let name = "--implicit-check-not";
        Ok(Directive { line: 0, prefix: "", name, kind: Kind::Not, is_literal: false, pattern })
    });
    let mut checks = Vec::new();
    let mut has_anchor = false;
    for directive in directives(test, options).chain(implicit) {
        let mut directive = directive?;
        if !(options.is_whitespace_strict && options.matches_full_lines) {
            let pattern = directive.pattern.trim_end_matches([' ', '\t']);
            directive.pattern =
                if directive.line == 0 { pattern } else { pattern.trim_start_matches([' ', '\t']) };
        }
        let fail = |problem| Error::new(directive.line, format!("{}: {problem}", directive.name));
        if matches!(directive.kind, Kind::Next | Kind::Same | Kind::Empty) && !has_anchor {
            return Err(fail("There is no check before it to count lines from.".to_owned()));
        }
        if checks.len() == super::MOST_CHECKS {
            return Err(fail(format!("This is past the limit of {} checks.", super::MOST_CHECKS)));
        }
        has_anchor |= !matches!(directive.kind, Kind::Not | Kind::Dag);
        checks.push(Check { directive, parts: compiler.parts(&directive).map_err(fail)? });
    }
    require_prefixes(&checks, options)?;
    Ok(Program { checks, regexes: compiler.regexes, variables })
}

fn require_prefixes(checks: &[Check], options: &Options) -> Result<(), Error> {
    let used: FxHashSet<&str> = checks.iter().map(|check| check.directive.prefix).collect();
    let (used, unused): (Vec<_>, Vec<_>) =
        options.check_prefixes().into_iter().partition(|prefix| used.contains(prefix));
    let only_forbids = options.prefixes.is_empty() && !options.forbidden.is_empty();
    if unused.is_empty() || only_forbids || (options.allows_unused_prefixes && !used.is_empty()) {
        return Ok(());
    }
    Err(Error::new(0, format!("No check has the prefix {}.", unused.join(" or "))))
}

struct Compiler<'a> {
    options: &'a Options,
    regexes: Regexes,
    /// The string variables so far.
    texts: FxHashSet<&'a str>,
    /// The numeric variables so far, with the line that first defined each.
    numbers: FxHashMap<&'a str, (Format, Option<u32>)>,
}

impl<'a> Compiler<'a> {
    fn parts(&mut self, directive: &Directive<'a>) -> Result<Vec<Part<'a>>, String> {
        match (directive.kind, directive.pattern) {
            (Kind::Empty, "") => return Ok(vec![Part::Text("\n"), self.regex("$")?]),
            (Kind::Empty, _) => return Err("It takes no pattern.".to_owned()),
            (_, "") => return Err("The pattern is empty.".to_owned()),
            (_, text) if directive.is_literal => return Ok(vec![Part::Text(text)]),
            _ => {}
        }
        let margins = match self.options.is_whitespace_strict {
            _ if !self.options.matches_full_lines || directive.kind == Kind::Not => None,
            true => Some(("^", "$")),
            false => Some(("^ *", " *$")),
        };
        let mut all = pieces(directive.pattern)?;
        if let Some((start, end)) = margins {
            all.insert(0, Piece::Regex(start));
            all.push(Piece::Regex(end));
        }

        let mut parts = Vec::new();
        let mut defined_here = FxHashMap::default();
        // FileCheck makes one regex of a line, and can refer back only to its first nine groups.
        let mut groups = 0;
        for piece in all {
            let part = match piece {
                Piece::Text(text) => Part::Text(text),
                Piece::Regex(regex) => {
                    groups += usize::from(regex.contains('|'));
                    self.regex(regex)?
                }
                Piece::Definition { name, regex } => {
                    self.declare_text(name)?;
                    groups += 1;
                    defined_here.insert(name, (parts.len(), groups));
                    let regex = self.regexes.add(if regex.is_empty() { "x{0}" } else { regex })?;
                    Part::Regex { regex, defines: Some(name) }
                }
                Piece::Use(name) => match defined_here.get(name) {
                    Some((_, 10..)) => {
                        return Err(format!(
                            "{name} comes too late in the line to be used in it again."
                        ));
                    }
                    Some((index, _)) => Part::Repeat(*index),
                    None => Part::Use(name),
                },
                Piece::Numeric(text) => {
                    let block = self.block(text, directive.line)?;
                    groups += usize::from(block.defines.is_some());
                    let regex = self.regexes.add(&block.format.regex())?;
                    Part::Numeric(block, regex)
                }
            };
            if let Part::Regex { regex, .. } = part {
                groups += self.regexes.groups(regex);
            }
            parts.push(part);
        }
        if directive.kind == Kind::Label && parts.iter().any(Part::involves_variable) {
            return Err("A label cannot define or use a variable.".to_owned());
        }
        Ok(parts)
    }

    fn regex(&mut self, regex: &str) -> Result<Part<'a>, String> {
        Ok(Part::Regex { regex: self.regexes.add(regex)?, defines: None })
    }

    fn declare_text(&mut self, name: &'a str) -> Result<(), String> {
        self.texts.insert(name);
        match self.numbers.contains_key(name) {
            true => Err(format!("{name} is already a numeric variable.")),
            false => Ok(()),
        }
    }

    fn block(&mut self, text: &'a str, line: u32) -> Result<Block<'a>, String> {
        let block = Block::parse(text, line, |name| {
            match *self.numbers.entry(name).or_insert((Format::UNSIGNED, None)) {
                (_, Some(defined)) if defined == line && line > 0 => {
                    Err(format!("{name} cannot be used on the line that defines it."))
                }
                (format, _) => Ok(format),
            }
        })?;
        if let Some(name) = block.defines {
            self.declare_number(name, block.format, line)?;
        }
        Ok(block)
    }

    fn declare_number(&mut self, name: &'a str, format: Format, line: u32) -> Result<(), String> {
        if self.texts.contains(name) {
            Err(format!("{name} is already a string variable."))
        } else if self.numbers.entry(name).or_insert((format, Some(line))).0 != format {
            Err(format!("{name} had another format before."))
        } else {
            Ok(())
        }
    }

    /// Reads `NAME=text` or `#%format,NAME=expression`.
    fn define(
        &mut self,
        definition: &'a str,
        earlier: &FxHashMap<&'a str, Value>,
    ) -> Result<(&'a str, Value), String> {
        const FORM: &str = "Write -DNAME=text or -D#NAME=number.";
        let (left, value) = definition.split_once('=').ok_or(FORM)?;
        let Some(left) = left.strip_prefix('#') else {
            split_name(left)
                .filter(|(name, rest)| rest.is_empty() && !name.starts_with('@'))
                .ok_or(FORM)?;
            self.declare_text(left)?;
            return Ok((left, Value::Text(value.to_owned())));
        };
        let text = format!("{left}:{value}");
        let undefined = |name: &str| format!("{name} is not defined.");
        let block = Block::parse(&text, 0, |name| {
            Ok(self.numbers.get(name).ok_or_else(|| undefined(name))?.0)
        })?;
        let number = block.evaluate(|name| {
            earlier.get(name).and_then(Value::number).ok_or_else(|| undefined(name))
        })?;
        let name = left.rsplit(',').next().unwrap_or(left).trim();
        self.declare_number(name, block.format, 0)?;
        Ok((name, Value::Number(number)))
    }
}

impl Value {
    pub fn number(&self) -> Option<i128> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Text(_) => None,
        }
    }
}

impl Part<'_> {
    fn involves_variable(&self) -> bool {
        match self {
            Self::Text(_) | Self::Regex { defines: None, .. } => false,
            Self::Numeric(block, _) => !block.expression.is_empty(),
            _ => true,
        }
    }
}
