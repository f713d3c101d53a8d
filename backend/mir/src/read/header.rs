//! Reads the keys of a function's YAML document.

use mirscope_amdgpu::PhysicalRegister;
use yaml_rust2::Yaml;

use super::cursor::Cursor;
use super::lines::{Line, Lines};
use super::reader::{FunctionReader, known_constraint};
use crate::diagnostic::excerpt;
use crate::header::{Entry, flatten, parse_value, scalar_text};
use crate::{Constraint, Limit, Severity, Span, StackObject, StackSlot, VirtualId};

/// Whether a line outside any document is a function's first key, and not a title with a colon.
pub(super) fn starts_function(line: &Line) -> bool {
    const LIKELY_FIRST_KEYS: [&str; 14] = [
        "name",
        "body",
        "alignment",
        "tracksRegLiveness",
        "legalized",
        "regBankSelected",
        "selected",
        "registers",
        "liveins",
        "frameInfo",
        "stack",
        "machineFunctionInfo",
        "isSSA",
        "noPhis",
    ];
    line.key().is_some_and(|key| LIKELY_FIRST_KEYS.contains(&key))
}

impl<'a> FunctionReader<'a> {
    pub fn read_document(&mut self, lines: &mut Lines<'a>) {
        let start = lines.offset();
        let indent = lines.peek().map_or(0, |line| line.indent());
        self.function.header.indent = indent;
        let is_nested = |line: &Line| {
            let starts_item = line.content().starts_with(['-', '[', ']', '}']);
            !line.ends_document()
                && (line.indent() > indent || starts_item || line.is_blank_or_comment())
        };
        let (mut has_name, mut has_body) = (false, false);

        // A second `name:` or `body:` starts another function, whose `---` was lost in copying.
        while let Some(line) = lines.next_if(|line| match line.key() {
            Some("name") => !has_name,
            Some("body") => !has_body,
            _ => !line.ends_document(),
        }) {
            let Some(key) = line.key() else {
                self.report_stray(&line);
                continue;
            };
            let key_start = line.start + line.text.len() - line.text.trim_ascii_start().len();
            let mut end = line.end;
            if key == "body" {
                self.read_body(lines, indent);
            } else {
                let mut is_read = key == "registers" && line.content() == "registers:";
                while let Some(nested) = lines.next_if(is_nested) {
                    is_read = is_read
                        && (self.read_register_line(&nested) || nested.is_blank_or_comment());
                }
                end = lines.offset();
                if !is_read {
                    self.read_entry(key, &line, end);
                }
            }
            has_name |= key == "name";
            has_body |= key == "body";
            let key = Span::new(key_start, key_start + key.len());
            self.function.header.entries.push(Entry {
                key,
                lines: Span::new(line.start, end),
                replacement: None,
            });
        }

        self.function.span = Span::new(start, lines.offset());
        self.function.stack.sort_by_key(|object| object.slot);
        if self.function.name.is_empty() {
            let line = self.function.line;
            self.report(Severity::Error, line, start, || {
                "This function has no name. Add a `name:` key.".into()
            });
            self.function.name = format!("function at line {line}");
        }
    }

    fn report_stray(&mut self, line: &Line) {
        if !line.is_blank_or_comment() {
            self.report(Severity::Error, line.number, line.start, || {
                let found = excerpt(line.content());
                format!(
                    "Expected a key such as `body:`, but found `{found}`. Is its indentation lost?"
                )
            });
        }
    }

    /// Reads a line of the register table if it is as llc writes it. Large kernels have tens of
    /// thousands, and the YAML parser would take longer over them than everything else takes.
    fn read_register_line(&mut self, line: &Line) -> bool {
        let mut cursor = Cursor::new(self.text, line);
        cursor.skip_blanks();
        let is_whole_fields = line.text.trim_ascii_end().ends_with(['}', ',']);
        // llc wraps a long entry after its class or its hint.
        if cursor.eat("flags: [") || cursor.eat("preferred-register: '") {
            return is_whole_fields && !line.text.contains("id:");
        }
        if !cursor.eat("- { id: ") {
            return false;
        }
        let (Ok(number), true) = (cursor.number("an id"), cursor.eat(", class: ")) else {
            return false;
        };
        let start = cursor.offset;
        if cursor.word().is_empty() || !is_whole_fields {
            return false;
        }
        let constraint = self.constraint(cursor.span_from(start), line.number);
        self.declare(number, constraint);
        true
    }

    fn declare(&mut self, number: u32, constraint: Constraint) {
        let id = self.numbered_virtual(number);
        let register = &mut self.function.virtuals[id.index()];
        register.constraint = constraint;
        register.in_table = true;
    }

    fn read_entry(&mut self, key: &str, first: &Line, end: usize) {
        let read: fn(&mut Self, &Yaml, &Line) = match key {
            "name" => {
                |reader, name, _| reader.function.name = scalar_text(name).unwrap_or_default()
            }
            "machineFunctionInfo" => |reader, info, _| reader.function.header.info = flatten(info),
            "registers" => Self::read_registers,
            "liveins" => |reader, live_ins, _| reader.read_arguments(live_ins),
            "stack" => |reader, objects, _| reader.read_stack(objects, false),
            "fixedStack" => |reader, objects, _| reader.read_stack(objects, true),
            _ => return,
        };
        let text = &self.text[first.start..end];
        if let Some(hazard) = hazard_in(text) {
            let message = || format!("`{key}` cannot be read. {hazard}");
            return self.report(Severity::Error, first.number, first.start, message);
        }
        match parse_value(text) {
            Ok(value) => read(self, &value, first),
            Err(error) => {
                let last = text.lines().count().saturating_sub(1);
                let line = first.number + error.marker().line().saturating_sub(1).min(last) as u32;
                self.report(Severity::Error, line, first.start, || {
                    format!("`{key}` is not valid YAML: {}.", error.info())
                });
            }
        }
    }

    fn read_registers(&mut self, table: &Yaml, first: &Line) {
        for entry in items(table) {
            let number = scalar_text(&entry["id"]).and_then(|id| id.parse().ok());
            let (Some(number), Some(class)) = (number, entry["class"].as_str()) else {
                let message = || "Every entry of `registers` needs an `id` and a `class`.".into();
                self.report(Severity::Error, first.number, first.start, message);
                continue;
            };
            let constraint = known_constraint(class).unwrap_or_else(|| {
                let name = self.function.add_text(class);
                self.constraint(name, first.number)
            });
            self.declare(number, constraint);
        }
    }

    fn read_arguments(&mut self, table: &Yaml) {
        for entry in items(table) {
            let name = entry["reg"].as_str().and_then(|name| name.strip_prefix('$'));
            if let Some(register) = name.and_then(PhysicalRegister::from_name) {
                let copy = entry["virtual-reg"].as_str().and_then(|name| self.argument_copy(name));
                self.function.live_ins.push((register, copy));
            }
        }
    }

    fn argument_copy(&mut self, name: &str) -> Option<VirtualId> {
        Some(self.numbered_virtual(name.strip_prefix('%')?.parse().ok()?))
    }

    fn read_stack(&mut self, objects: &Yaml, fixed: bool) {
        self.function.stack.extend(items(objects).filter_map(|object| {
            let number = |key| scalar_text(&object[key])?.parse::<u64>().ok();
            Some(StackObject {
                slot: StackSlot { fixed, id: number("id")?.try_into().ok()? },
                bytes: number("size").unwrap_or(0),
                alignment: number("alignment").unwrap_or(1),
                is_spill: object["type"].as_str() == Some("spill-slot"),
                holds_sgprs: object["stack-id"].as_str() == Some("sgpr-spill"),
            })
        }));
    }
}

fn items(list: &Yaml) -> impl Iterator<Item = &Yaml> {
    list.as_vec().into_iter().flatten()
}

/// A few lines of aliases can expand to gigabytes, and the YAML parser recurses as deep as the
/// text nests. The answer is a sentence.
fn hazard_in(text: &str) -> Option<String> {
    use yaml_rust2::scanner::{Scanner, TokenType as T};
    if let Err(limit) = Limit::YAML_BYTES.check(text.len()) {
        return Some(limit.refusal());
    }
    // The scanner stops at 255 brackets, and each two levels beyond those take a column.
    let may_be_deep = text.lines().any(|line| line.len() > Limit::NESTING.most / 4);
    if !may_be_deep && !text.contains('*') {
        return None;
    }
    let mut depth = 0_usize;
    Scanner::new(text.chars()).find_map(|token| {
        match token.1 {
            T::Alias(_) => return Some("It uses a YAML alias, which MIR does not have.".into()),
            T::BlockSequenceStart
            | T::BlockMappingStart
            | T::FlowSequenceStart
            | T::FlowMappingStart => depth += 1,
            T::BlockEnd | T::FlowSequenceEnd | T::FlowMappingEnd => depth = depth.saturating_sub(1),
            _ => {}
        }
        Limit::NESTING.check(depth).err().map(Limit::refusal)
    })
}
