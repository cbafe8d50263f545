//! Reading a TOML file that a person wrote, and naming the line of any mistake.

use std::fmt;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use serde::de::DeserializeOwned;

/// The largest file that is read: room for a house of some 50,000 devices.
const MAX_BYTES: u64 = 8 << 20;

/// What the parser calls a thing, and what a person would. Every `u8` in these files is a level.
const PLAIN_WORDS: [(&str, &str); 8] = [
    ("expected u8", "expected 0 to 100"),
    ("expected u16", "expected a whole number up to 65535"),
    ("expected u32", "expected a whole number"),
    ("expected u64", "expected a whole number"),
    ("expected f64", "expected a number"),
    ("expected a sequence", "expected a list in [ ]"),
    ("expected socket address", "expected an address and port, such as \"0.0.0.0:8470\""),
    ("invalid socket address syntax", "expected an IP address and port, such as 0.0.0.0:8470"),
];

/// What copied text brings with it, which the parser does not name and the eye may miss.
const STOWAWAYS: [(&[char], &str); 3] = [
    (&['\u{a0}'], "this line has a no-break space: type its spaces again"),
    (&['“', '”', '‘', '’'], "this line has curly quotes: put values in straight ones"),
    (&['`'], "this line has backticks: remove any that came with a copied example"),
];

/// Why a file cannot be used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct FileError {
    /// The file.
    pub file: String,
    /// The line at fault, counted from 1. A file that cannot be read has none.
    pub line: Option<usize>,
    /// What is wrong. It never quotes the whole line, which may hold a key.
    pub message: String,
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}, line {line}: {}", self.file, self.message),
            None => write!(f, "{}: {}", self.file, self.message),
        }
    }
}

/// A mistake, and where in the text it is.
#[derive(Debug)]
pub(crate) struct Fault {
    pub span: Range<usize>,
    pub message: String,
}

/// Reads the file at `path`, which is UTF-8, or UTF-16 with a byte order mark.
pub fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<T, FileError> {
    read(path, deserialize)
}

/// Like [`read_toml`], for a `parse` that has checks of its own.
pub(crate) fn read<T>(
    path: &Path,
    parse: impl FnOnce(&str) -> Result<T, Fault>,
) -> Result<T, FileError> {
    let error = |line, message| FileError { file: path.display().to_string(), line, message };
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|cause| error(None, format!("cannot read this file: {cause}")))?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(error(None, format!("this file may be {} MiB at most", MAX_BYTES >> 20)));
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        let line = text.find(char::REPLACEMENT_CHARACTER).map(|at| line_at(&text, at));
        return Err(error(line, "this is not UTF-8 text; save the file as UTF-8".to_owned()));
    }
    parse(&text).map_err(|fault| error(Some(line_at(&text, fault.span.start)), fault.message))
}

pub(crate) fn deserialize<T: DeserializeOwned>(text: &str) -> Result<T, Fault> {
    toml::from_str(text).map_err(|error| {
        let span = error.span().unwrap_or_default();
        let line = text.lines().nth(line_at(text, span.start) - 1).unwrap_or_default();
        let reword = |message: String, (term, plain): &(&str, &str)| message.replace(term, plain);
        let mut message = PLAIN_WORDS.iter().fold(error.message().to_owned(), reword);
        if let Some((_, advice)) = STOWAWAYS.iter().find(|(marks, _)| line.contains(*marks)) {
            message = format!("{message}; {advice}");
        }
        Fault { span, message }
    })
}

fn line_at(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
}
