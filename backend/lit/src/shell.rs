//! Splits a RUN line into commands and words, by the shell syntax that lit accepts.

/// One program with its arguments, which are unquoted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Command {
    /// Empty if the command has only redirections.
    pub program: String,
    pub arguments: Vec<String>,
    /// It runs under `not`, so it is expected to fail.
    pub is_negated: bool,
    /// The file after `<`.
    pub input: Option<String>,
    /// The file after `>`.
    pub output: Option<String>,
    /// The file after `2>`, or `&1` where errors join the output.
    pub errors: Option<String>,
    /// It reads what the command before it writes.
    pub is_piped: bool,
}

/// The commands of one RUN line, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Script {
    pub commands: Vec<Command>,
}

impl Script {
    pub fn parse(line: &str) -> Self {
        let mut commands = Vec::new();
        let mut command = Command::default();
        let mut rest = line.trim_start();
        while !rest.is_empty() {
            let operators = ["&&", "||", ";", "|", "2>>", "2>", "&>", ">>", ">", "<"];
            let operator = operators.into_iter().find(|operator| rest.starts_with(operator));
            rest = rest[operator.map_or(0, str::len)..].trim_start();
            match operator {
                Some("<") => command.input = Some(take_word(&mut rest)),
                Some(">" | ">>" | "&>") => command.output = Some(take_word(&mut rest)),
                Some("2>" | "2>>") => command.errors = Some(take_word(&mut rest)),
                Some(separator) => {
                    commands.push(std::mem::take(&mut command));
                    command.is_piped = separator == "|";
                }
                None => command.add_word(take_word(&mut rest)),
            }
            rest = rest.trim_start();
        }
        commands.push(command);
        Self { commands }
    }

    /// The first command that runs `program`.
    pub fn find(&self, program: &str) -> Option<&Command> {
        self.commands.iter().find(|command| command.program == program)
    }
}

impl Command {
    /// The values of an option given as `-name=value`, `--name=value` or `-name value`.
    pub fn values_of<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.arguments.iter().enumerate().filter_map(move |(index, word)| {
            match split_option(word).filter(|(found, _)| *found == name)? {
                (_, Some(value)) => Some(value),
                (_, None) => self.arguments.get(index + 1).map(String::as_str),
            }
        })
    }

    /// The arguments as options with their values. `takes_value` tells the options whose value may
    /// be the next word. Any other word comes as the value of an option without a name.
    pub fn options(
        &self,
        takes_value: impl Fn(&str) -> bool,
    ) -> impl Iterator<Item = (&str, Option<&str>)> {
        let mut words = self.arguments.iter().map(String::as_str);
        std::iter::from_fn(move || {
            let word = words.next()?;
            Some(match split_option(word) {
                Some((name, None)) if takes_value(name) => (name, words.next()),
                Some(option) => option,
                None => ("", Some(word)),
            })
        })
    }

    fn add_word(&mut self, word: String) {
        if !self.program.is_empty() {
            self.arguments.push(word);
        } else if word == "not" {
            self.is_negated = !self.is_negated;
        } else if !(self.is_negated && word == "--crash") {
            self.program = word;
        }
    }
}

fn split_option(word: &str) -> Option<(&str, Option<&str>)> {
    let option =
        word.strip_prefix("--").or(word.strip_prefix('-')).filter(|rest| !rest.is_empty())?;
    Some(option.split_once('=').map_or((option, None), |(name, value)| (name, Some(value))))
}

fn take_word(rest: &mut &str) -> String {
    let mut word = String::new();
    let mut quote = None;
    let mut characters = rest.chars();
    loop {
        *rest = characters.as_str();
        let Some(character) = characters.next() else { return word };
        let next = characters.as_str().chars().next();
        match (quote, character) {
            (None, '\'' | '"') => quote = Some(character),
            (None, '\\') => word.extend(characters.next()),
            (None, '|' | ';' | '<' | '>') => return word,
            (None, '&') if next == Some('&') => return word,
            (None, _) if character.is_whitespace() => return word,
            (Some('"'), '\\') if matches!(next, Some('"' | '\\')) => word.extend(characters.next()),
            (Some(open), _) if open == character => quote = None,
            _ => word.push(character),
        }
    }
}
