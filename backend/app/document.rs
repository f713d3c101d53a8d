//! From a file's bytes to what the analyses take.

use mirscope_report::Document;

/// Bytes that are not UTF-8 can only be in comments and names, so they need not stop the reading.
pub fn read(name: &str, bytes: Vec<u8>) -> Document {
    let text = String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
    Document::read(name, text)
}

/// Where and why, if there is nothing in `document` to work on.
pub fn why_unreadable(document: &Document) -> Option<String> {
    let cause = document.unreadable()?;
    let (line, column) = (cause.position.line, cause.position.column);
    Some(format!("{}:{line}:{column}: {}", document.name(), cause.message))
}
