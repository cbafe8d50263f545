//! A Wi-Fi network to join, as typed on the page or into the file on the boot partition.

use std::fmt;

use niles_core::settings::Secret;
use serde::{Deserialize, Serialize};

use crate::{Cause, Refusal};

/// The file as it is shipped, and as it is left once read.
pub(crate) const BLANK_FORM: &str = include_str!("../niles-wifi.txt");

/// The most that a Wi-Fi file may hold, in bytes.
pub(crate) const MAX_FILE_BYTES: usize = 16 * 1024;

/// A network to join.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Wifi {
    /// Its name.
    pub name: String,
    /// Its password, which is empty for an open network.
    pub password: Secret,
    /// Two letters for the country whose channels may be used, or nothing.
    pub country: String,
}

impl Wifi {
    /// This network with its country tidied, if a radio can be given it.
    pub(crate) fn checked(mut self) -> Result<Self, Refusal> {
        let password = &self.password.0;
        self.country = self.country.trim().to_ascii_uppercase().replace("UK", "GB");
        let is_country = self.country.bytes().all(|letter| letter.is_ascii_uppercase());
        if self.name.is_empty() {
            Err(Cause::Name.refuse("The network's name is missing."))
        } else if self.name.len() > 32 || self.name.contains(char::is_control) {
            Err(Cause::Name.refuse("A network's name is one line of 32 characters at most."))
        } else if password.contains(char::is_control)
            || !(matches!(password.len(), 0 | 8..=63) || self.has_raw_key())
        {
            Err(Cause::Password.refuse("A Wi-Fi password is one line of 8 to 63 characters."))
        } else if !is_country || !matches!(self.country.len(), 0 | 2) {
            Err(Cause::Country.refuse("Give the country as two letters, such as GB or US."))
        } else {
            Ok(self)
        }
    }

    /// Whether the password is the key itself, in hexadecimal.
    pub(crate) fn has_raw_key(&self) -> bool {
        self.password.0.len() == 64 && self.password.0.bytes().all(|b| b.is_ascii_hexdigit())
    }

    /// Reads the Wi-Fi file. `None` if it is not filled in. An error never quotes the file.
    pub(crate) fn from_file(bytes: &[u8]) -> Result<Option<Self>, String> {
        if bytes.len() > MAX_FILE_BYTES {
            return Err(format!("It is larger than {} KiB.", MAX_FILE_BYTES / 1024));
        }
        let (text, _, is_garbled) = encoding_rs::UTF_8.decode(bytes);
        if is_garbled {
            return Err("It is not plain text. Save it with the encoding UTF-8.".to_owned());
        }
        let mut wifi = Self::default();
        let lines = text.lines().flat_map(|line| line.split('\r')).map(str::trim).zip(1..);
        for (line, number) in lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#')) {
            wifi.take_line(line).map_err(|fault| format!("Line {number} {fault}."))?;
        }
        if wifi.name.is_empty() && wifi.password.0.is_empty() {
            return Ok(None);
        }
        wifi.checked().map(Some).map_err(|refusal| refusal.message)
    }

    fn take_line(&mut self, line: &str) -> Result<(), LineFault> {
        let (key, value) = line.split_once(['=', ':']).ok_or(LineFault::Unknown)?;
        let field = match key.trim().to_lowercase().as_str() {
            "name" | "network" | "ssid" => &mut self.name,
            "password" | "psk" => &mut self.password.0,
            "country" => &mut self.country,
            _ => return Err(LineFault::Unknown),
        };
        match unquoted(value.trim()) {
            "" => {}
            value if field.is_empty() || field == value => value.clone_into(field),
            _ => return Err(LineFault::Repeated),
        }
        Ok(())
    }
}

enum LineFault {
    Unknown,
    Repeated,
}

impl fmt::Display for LineFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unknown => "does not start with name=, password= or country=",
            Self::Repeated => "disagrees with an earlier one. Give one network",
        })
    }
}

/// Quotes keep spaces at either end. Some editors curl them.
fn unquoted(value: &str) -> &str {
    let inside = value.strip_circumfix(['"', '“'], ['"', '”']);
    inside.unwrap_or(value)
}

#[cfg(test)]
impl Wifi {
    pub(crate) fn new(name: &str, password: &str) -> Self {
        Self { name: name.into(), password: Secret(password.into()), country: String::new() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILLED: &str = "name=Café #2\r\npassword=a=b: c#d\r\ncountry=\r\n";

    #[track_caller]
    fn check(file: impl AsRef<[u8]>, expected: Result<(&str, &str), &str>) {
        match (Wifi::from_file(file.as_ref()), expected) {
            (Ok(wifi), Ok((name, password))) => assert_eq!(wifi, Some(Wifi::new(name, password))),
            (Err(error), Err(words)) => assert!(error.contains(words), "{error}"),
            (found, _) => panic!("{found:?}"),
        }
    }

    #[test]
    fn is_read_in_each_unicode_encoding_that_notepad_offers() {
        let marked = format!("\u{feff}{FILLED}");
        let little: Vec<_> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<_> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for file in [FILLED.into(), marked.into_bytes(), little, big] {
            check(file, Ok(("Café #2", "a=b: c#d")));
        }
    }

    #[test]
    fn is_read_as_people_type_it() {
        check(" SSID : Loft \rPassword = “ spaced out ”", Ok(("Loft", " spaced out ")));
        check(format!("{BLANK_FORM}name=\"Loft\""), Ok(("Loft", "")));
        check("name=Loft\npassword=\"\"quoted\"\"", Ok(("Loft", "\"quoted\"")));
        let wifi = Wifi::from_file(b"name=Loft\ncountry=uk").unwrap().unwrap();
        assert_eq!(wifi.country, "GB");
    }

    #[test]
    fn the_blank_form_names_no_network() {
        assert_eq!(Wifi::from_file(BLANK_FORM.as_bytes()), Ok(None));
    }

    #[test]
    fn what_is_unclear_is_refused_with_its_cause() {
        check(b"name=Caf\xe9\npassword=12345678", Err("UTF-8"));
        check("name=Loft\r\nhunter2hunter2", Err("Line 2 does not start"));
        check("name=Loft\nname=Shed", Err("Line 2 disagrees"));
        check("password=12345678", Err("name is missing"));
        check("name=Loft\npassword=short", Err("8 to 63"));
        check("name=Loft\ncountry=France", Err("two letters"));
        check("#".repeat(MAX_FILE_BYTES + 1), Err("larger than 16 KiB"));
    }

    #[test]
    fn a_line_break_never_reaches_the_radio() {
        assert!(Wifi::new("Loft", "12345678\nTERMINATE").checked().is_err());
        assert!(Wifi::new("Loft\0", "12345678").checked().is_err());
    }
}
