//! Splits a pattern into text, regexes and variables.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    Text(&'a str),
    /// `{{regex}}`.
    Regex(&'a str),
    /// `[[name:regex]]`.
    Definition {
        name: &'a str,
        regex: &'a str,
    },
    /// `[[name]]`.
    Use(&'a str),
    /// What follows the `#` of `[[#%x,name:expression]]`, or all of `[[@LINE+1]]`.
    Numeric(&'a str),
}

/// The error is a sentence.
pub fn pieces(pattern: &str) -> Result<Vec<Piece<'_>>, String> {
    let mut pieces = Vec::new();
    let mut rest = pattern;
    while !rest.is_empty() {
        if let Some(inside) = rest.strip_prefix("{{") {
            let (regex, after) = inside.split_once("}}").ok_or("`{{` has no `}}` to close it.")?;
            pieces.push(Piece::Regex(regex));
            rest = after;
        } else if let Some(inside) = rest.strip_prefix("[[").filter(|text| !text.starts_with('[')) {
            let end = end_of_variable(inside).ok_or("`[[` has no `]]` to close it.")?;
            pieces.push(variable(&inside[..end])?);
            rest = &inside[end + 2..];
        } else {
            let mut pairs = rest.as_bytes()[1..].windows(2);
            let end = pairs.position(|pair| pair == b"{{" || pair == b"[[");
            let (text, after) = rest.split_at(end.map_or(rest.len(), |end| end + 1));
            pieces.push(Piece::Text(text));
            rest = after;
        }
    }
    Ok(pieces)
}

/// Splits off the variable's name that starts `text`.
pub(super) fn split_name(text: &str) -> Option<(&str, &str)> {
    let bare = text.strip_prefix(['$', '@']).unwrap_or(text);
    let length =
        bare.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
    let is_name = length > 0 && !bare.as_bytes()[0].is_ascii_digit();
    is_name.then(|| text.split_at(text.len() - bare.len() + length))
}

fn end_of_variable(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    let mut bytes = text.bytes().enumerate();
    while let Some((index, byte)) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'[' => depth += 1,
            b']' if depth > 0 => depth -= 1,
            b']' => return text[index..].starts_with("]]").then_some(index),
            _ => {}
        }
    }
    None
}

fn variable(text: &str) -> Result<Piece<'_>, String> {
    if let Some(block) = text.strip_prefix('#') {
        return Ok(Piece::Numeric(block));
    }
    let is_offset = |text: &str| {
        text.strip_prefix(['+', '-']).is_some_and(|digits| digits.parse::<u64>().is_ok())
    };
    match split_name(text) {
        Some(("@LINE", offset)) if offset.is_empty() || is_offset(offset) => {
            Ok(Piece::Numeric(text))
        }
        Some((name, "")) if !name.starts_with('@') => Ok(Piece::Use(name)),
        Some((name, rest)) if !name.starts_with('@') && rest.starts_with(':') => {
            Ok(Piece::Definition { name, regex: &rest[1..] })
        }
        _ => Err(format!("`[[{text}]]` is no variable. Write [[NAME]] or [[NAME:regex]].")),
    }
}
