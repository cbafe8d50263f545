//! The licences of the crates that go into the `niles` binary.

use std::process::Command;

use spdx::{Expression, ParseMode};

/// Licences that let anyone ship the binary, in an image or otherwise, with their notices.
const ALLOWED: [&str; 9] = [
    "Apache-2.0",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "BSL-1.0",
    "ISC",
    "MIT",
    "MPL-2.0",
    "Unicode-3.0",
    "Zlib",
];

fn is_allowed(licence: &str) -> bool {
    Expression::parse_mode(licence, ParseMode::LAX).is_ok_and(|expression| {
        expression.evaluate(|need| need.license.id().is_some_and(|id| ALLOWED.contains(&id.name)))
    })
}

#[test]
fn every_dependency_may_be_shipped() {
    let tree = Command::new(env!("CARGO"))
        .args(["tree", "--locked", "-p", "niles", "-e", "normal", "--prefix", "none"])
        .args(["--target", "x86_64-unknown-linux-gnu", "--target", "aarch64-unknown-linux-gnu"])
        .args(["--format", "{p}|{l}|"])
        .output()
        .expect("cargo runs");
    assert!(tree.status.success(), "{}", String::from_utf8_lossy(&tree.stderr));
    let tree = String::from_utf8(tree.stdout).unwrap();
    let crates = tree.lines().filter(|line| !line.is_empty() && !line.starts_with("niles"));
    let (allowed, refused): (Vec<_>, Vec<_>) =
        crates.partition(|line| line.split('|').nth(1).is_some_and(is_allowed));
    assert!(refused.is_empty() && !allowed.is_empty(), "{refused:#?}");
}

#[test]
fn a_licence_counts_only_if_all_that_it_demands_is_allowed() {
    assert!(is_allowed("MIT OR GPL-3.0-only") && is_allowed("MIT/Apache-2.0"));
    assert!(!is_allowed("MIT AND GPL-3.0-only") && !is_allowed(""));
}
