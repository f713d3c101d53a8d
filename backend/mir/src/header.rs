//! A function's YAML keys, kept as text so that an edit changes only its own lines.

use yaml_rust2::{Yaml, YamlEmitter, YamlLoader};

use crate::{Function, Span};

const INFO: &str = "machineFunctionInfo";

#[derive(Clone, Debug, Default)]
pub(crate) struct Header {
    pub entries: Vec<Entry>,
    /// The indentation of the keys.
    pub indent: usize,
    /// The scalars under `machineFunctionInfo`, by dotted path.
    pub info: Vec<(String, String)>,
}

/// A top-level key with all its lines. The entry for `body` has only the key's line.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub key: Span,
    pub lines: Span,
    pub replacement: Option<String>,
}

impl Function {
    /// The value of a top-level key that has a plain scalar, such as `isSSA`.
    pub fn property(&self, key: &str) -> Option<&str> {
        let line = self.entry_text(self.find_entry(key)?).lines().next()?;
        Some(value_of(line).trim_matches(['\'', '"']))
    }

    /// Whether a top-level key is there and true.
    pub fn is_set(&self, key: &str) -> bool {
        self.property(key).is_some_and(is_true)
    }

    /// A scalar of `machineFunctionInfo` by its dotted path, such as `ldsSize` or `mode.ieee`.
    pub fn info(&self, path: &str) -> Option<&str> {
        let found = self.header.info.iter().find(|(known, _)| known == path);
        found.map(|(_, value)| value.as_str())
    }

    /// The scalars of a list in `machineFunctionInfo`, such as `wwmReservedRegs`.
    pub fn info_list(&self, path: &str) -> impl Iterator<Item = &str> {
        let found = self.header.info.iter().filter(move |(known, _)| known == path);
        found.map(|(_, value)| value.as_str())
    }

    /// Sets a top-level key to `value`, which is one line of YAML.
    pub fn set_property(&mut self, key: &str, value: &str) {
        if self.property(key) != Some(value) {
            let line = key_line(self.header.indent, key, value);
            self.replace_entry(key, line);
        }
    }

    /// Sets `key` in the top-level mapping `section` to `value`, which is one line of YAML.
    pub fn set_nested(&mut self, section: &str, key: &str, value: &str) {
        self.edit_section(section, key, Some(value));
    }

    /// Sets a key of `machineFunctionInfo` to `value`, which is one line of YAML.
    pub fn set_info(&mut self, key: &str, value: &str) {
        self.set_nested(INFO, key, value);
    }

    pub fn remove_info(&mut self, key: &str) {
        self.edit_section(INFO, key, None);
    }

    /// Adds `item`, one line of YAML, to the top-level list `key`.
    pub(crate) fn append_to_list(&mut self, key: &str, item: &str) {
        let (mut text, indent) = self.take_as_block(key);
        text += &format!("{:indent$}- {item}\n", "");
        self.replace_entry(key, text);
    }

    pub(crate) fn find_entry(&self, key: &str) -> Option<&Entry> {
        self.header.entries.iter().find(|entry| self.text(entry.key) == key)
    }

    pub(crate) fn entry_text<'a>(&'a self, entry: &'a Entry) -> &'a str {
        entry.replacement.as_deref().unwrap_or_else(|| self.text(entry.lines))
    }

    fn edit_section(&mut self, section: &str, key: &str, value: Option<&str>) {
        let (text, indent) = self.take_as_block(section);
        let mut replacement = value.map(|value| key_line(indent, key, value));
        let mut edited = String::with_capacity(text.len());
        let mut within_key = false;
        for line in text.split_inclusive('\n') {
            let content = line.trim_start();
            if indent_of(line) == indent && !content.starts_with('-') {
                within_key = content.split_once(':').is_some_and(|(found, _)| found == key);
            }
            if within_key {
                edited.extend(replacement.take());
            } else {
                edited.push_str(line);
            }
        }
        edited.extend(replacement);
        if section == INFO {
            self.header.info = parse_value(&edited).map(|info| flatten(&info)).unwrap_or_default();
        }
        self.replace_entry(section, edited);
    }

    /// The lines of a list or mapping in block style, and the indentation of its items.
    fn take_as_block(&mut self, key: &str) -> (String, usize) {
        let outer = self.header.indent;
        let found = self.header.entries.iter().position(|entry| self.text(entry.key) == key);
        let taken = found.and_then(|index| self.header.entries[index].replacement.take());
        let text = taken.or_else(|| Some(self.text(self.header.entries[found?].lines).to_owned()));
        let text = text.unwrap_or_default();

        let mut content = text.lines().filter(|line| !is_blank_or_comment(line));
        let ends_at_colon = content.next().is_some_and(|line| value_of(line).is_empty());
        let item = content.next().filter(|item| !item.trim_start().starts_with(['[', '{']));
        if let Some(indent) = item.filter(|_| ends_at_colon).map(indent_of) {
            return (if text.ends_with('\n') { text } else { text + "\n" }, indent);
        }

        let mut block = format!("{:outer$}{key}:\n", "");
        let mut emitted = String::new();
        if let Ok(value) = parse_value(&text)
            && !flatten(&value).is_empty()
            && YamlEmitter::new(&mut emitted).dump(&value).is_ok()
        {
            block.extend(emitted.lines().skip(1).map(|line| format!("{:outer$}  {line}\n", "")));
        }
        (block, outer + 2)
    }

    fn replace_entry(&mut self, key: &str, text: String) {
        let place = |key| self.header.entries.iter().position(|entry| self.text(entry.key) == key);
        if let Some(index) = place(key) {
            self.header.entries[index].replacement = Some(text);
        } else {
            let index = place("body").unwrap_or(self.header.entries.len());
            let entry =
                Entry { key: self.add_text(key), lines: Span::EMPTY, replacement: Some(text) };
            self.header.entries.insert(index, entry);
        }
    }
}

/// The value of the one key that `entry` holds.
pub(crate) fn parse_value(entry: &str) -> Result<Yaml, yaml_rust2::ScanError> {
    let mapping = YamlLoader::load_from_str(entry)?.into_iter().next().and_then(Yaml::into_hash);
    Ok(mapping
        .and_then(|mapping| mapping.into_iter().next())
        .map_or(Yaml::Null, |(_, value)| value))
}

pub(crate) fn scalar_text(value: &Yaml) -> Option<String> {
    match value {
        Yaml::String(text) | Yaml::Real(text) => Some(text.clone()),
        Yaml::Integer(number) => Some(number.to_string()),
        Yaml::Boolean(flag) => Some(flag.to_string()),
        _ => None,
    }
}

/// Every scalar in `value`, with the keys that lead to it joined by dots.
pub(crate) fn flatten(value: &Yaml) -> Vec<(String, String)> {
    let mut scalars = Vec::new();
    let mut pending = vec![(String::new(), value)];
    while let Some((path, value)) = pending.pop() {
        match value {
            Yaml::Array(items) => {
                pending.extend(items.iter().rev().map(|item| (path.clone(), item)))
            }
            Yaml::Hash(mapping) => {
                pending.extend(mapping.iter().rev().filter_map(|(key, item)| {
                    let key = scalar_text(key)?;
                    Some((if path.is_empty() { key } else { format!("{path}.{key}") }, item))
                }))
            }
            scalar => scalars.extend(scalar_text(scalar).map(|text| (path, text))),
        }
    }
    scalars
}

pub(crate) fn indent_of(line: &str) -> usize {
    line.bytes().take_while(|byte| *byte == b' ').count()
}

pub(crate) fn is_blank_or_comment(line: &str) -> bool {
    matches!(line.trim_ascii_start().as_bytes().first(), None | Some(b'#'))
}

/// LLVM reads YAML 1.1's spellings.
fn is_true(value: &str) -> bool {
    ["true", "yes", "on", "y"].iter().any(|word| value.eq_ignore_ascii_case(word))
}

/// What follows the colon of a key's line, without a comment.
fn value_of(line: &str) -> &str {
    let value = line.split_once(':').map_or("", |(_, value)| value);
    value.split_once(" #").map_or(value, |(value, _)| value).trim()
}

/// Pads the key as llc does.
fn key_line(indent: usize, key: &str, value: &str) -> String {
    format!("{:indent$}{:16} {value}\n", "", format!("{key}:"))
}
