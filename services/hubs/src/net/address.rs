//! An address as someone typed it.

use std::net::Ipv6Addr;

use tokio::net::TcpStream;
use url::{Host, Url};

use super::CONNECT;
use crate::health::{Field, Problem};

/// Whether two typed addresses have one scheme, host and port, so that a secret which was given
/// for one may be sent to the other.
pub fn same_address(a: &str, b: &str) -> bool {
    Address::split(a).is_ok_and(|a| Address::split(b).is_ok_and(|b| a == b))
}

/// A host, with whatever was typed of its scheme and port.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Address {
    pub scheme: Option<String>,
    pub host: Host,
    pub port: Option<u16>,
}

impl Address {
    /// Reads `typed`, whose scheme, if it has one, must be among `schemes`. A path is dropped.
    pub fn parse(typed: &str, schemes: &[&str]) -> Result<Self, Problem> {
        let address = Self::split(typed).map_err(|message| Field::Address.problem(message))?;
        match &address.scheme {
            Some(scheme) if !schemes.contains(&scheme.as_str()) => {
                let usual = schemes.first().copied().unwrap_or_default();
                let message = format!("Start this address with {usual}://, or with the host.");
                Err(Field::Address.problem(message))
            }
            _ => Ok(address),
        }
    }

    fn split(typed: &str) -> Result<Self, &'static str> {
        const MALFORMED: &str = "That is not an address. Type a host name or an IP address, \
            with a colon and the port after it if needed.";
        let typed: String = typed.split_whitespace().collect();
        let (scheme, rest) = match typed.split_once("://") {
            Some((scheme, rest)) => (Some(scheme.to_ascii_lowercase()), rest),
            None => (None, typed.as_str()),
        };
        if rest.is_empty() {
            return Err("Type the address, such as 192.168.1.20.");
        }
        if let Ok(ip) = rest.parse::<Ipv6Addr>() {
            return Ok(Self { scheme, host: Host::Ipv6(ip), port: None });
        }
        // Under a scheme with no default port, a typed port is always kept.
        let url = Url::parse(&format!("typed://{rest}")).map_err(|_| MALFORMED)?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err("Leave the user name and password out of the address.");
        }
        let host = url.host_str().and_then(|host| Host::parse(host).ok()).ok_or(MALFORMED)?;
        Ok(Self { scheme, host, port: url.port() })
    }

    /// Whether the host can only be on the home's own network.
    pub fn is_local(&self) -> bool {
        niles_core::is_private_host(&self.bare_host())
    }

    /// The host as a resolver takes it: an IPv6 address has no brackets.
    pub fn bare_host(&self) -> String {
        self.host.to_string().trim_matches(['[', ']']).to_owned()
    }

    /// Connects to `port`. Closing the stream discards what is unsent, so that a command written
    /// just as the network failed is not delivered when it comes back.
    pub async fn connect(&self, port: u16) -> Result<TcpStream, Problem> {
        let connect = async {
            let stream = TcpStream::connect((self.bare_host(), port)).await?;
            stream.set_nodelay(true)?;
            stream.set_zero_linger()?;
            std::io::Result::Ok(stream)
        };
        let stream = tokio::time::timeout(CONNECT, connect).await.ok().and_then(Result::ok);
        stream.ok_or_else(|| self.unreachable(port))
    }

    /// Whether it is reached only with TLS, although none was asked for: a secret must not cross
    /// the internet in the clear because a scheme was left out.
    pub fn implies_tls(&self) -> bool {
        self.scheme.is_none() && !self.is_local()
    }

    /// Adds to `problem` how to do without TLS, if that was only implied.
    pub fn or_plain(&self, mut problem: Problem, scheme: &str) -> Problem {
        if self.implies_tls() {
            problem.message += &format!(
                " This address may be on the internet, so Niles tried only with encryption. \
                To do without, start it with {scheme}://."
            );
        }
        problem
    }

    pub fn unreachable(&self, port: u16) -> Problem {
        Field::Address.problem(format!(
            "Nothing answers at {}:{port}. Check the address and port, and that it is running.",
            self.host
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(typed: &str, expected: Option<(Option<&str>, &str, Option<u16>)>) {
        let address = Address::parse(typed, &["http", "https"]).ok();
        let found = address.as_ref().map(|a| (a.scheme.as_deref(), a.bare_host(), a.port));
        assert_eq!(found, expected.map(|(s, host, p)| (s, host.to_owned(), p)), "{typed:?}");
    }

    #[test]
    fn schemes_slashes_paths_and_spaces_are_optional() {
        check("hub.local", Some((None, "hub.local", None)));
        check(" Hub.Local:8123/ \n", Some((None, "hub.local", Some(8123))));
        check("HTTP://10.0.0.2 : 80/lovelace/0?a=b", Some((Some("http"), "10.0.0.2", Some(80))));
        check("https://[fd00::1]:443", Some((Some("https"), "fd00::1", Some(443))));
        check("fd00::1", Some((None, "fd00::1", None)));
    }

    #[test]
    fn what_is_no_address_is_refused() {
        for typed in ["", "  ", "http://", "hub:port", "hub:70000", "ftp://hub", "me:pw@hub", "<b>"]
        {
            check(typed, None);
        }
    }

    #[test]
    fn another_host_port_or_scheme_is_another_address() {
        assert!(same_address("http://Hub:8123/", " http://hub:8123"));
        for other in ["https://hub:8123", "http://hub:8124", "http://hub2:8123", "hub:8123", ""] {
            assert!(!same_address("http://hub:8123", other), "{other}");
        }
    }
}
