//! A broken file, model or recording gives an error that says how to mend it.

use std::fs;
use std::path::Path;

use niles_tests::{Server, niles};

use crate::{Ran, run};

/// Runs `niles` in `folder`, with no models.
fn run_bare(folder: &Path, args: &[&str]) -> Ran {
    run(niles().args(args).current_dir(folder).env("NILES_MODELS", folder.join("models")), "")
}

#[test]
fn a_broken_file_is_refused_by_name_and_line() {
    for (flag, text, line) in [
        ("--config", "[web]\n\nlisten = 8470 oops\n", "line 3"),
        ("--config", "[audio]\nmicrofone = \"hw:1\"\n", "line 2"),
        ("--config", "[web]\nlisten = 8470\n", "line 2: invalid type: integer `8470`, expected an"),
        (
            "--house",
            "name = \"x\"\n[[devices]]\nid = \"a\"\nname = \"A\"\nkind = \"toaster\"\n",
            "line 5",
        ),
    ] {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("mine.toml"), text).unwrap();
        let ran = run_bare(folder.path(), &["ask", "hello", "--data", "data", flag, "mine.toml"]);
        let named = ran.errors.contains("mine.toml") && ran.errors.contains(line);
        assert!(!ran.ok && named, "{}", ran.errors);
    }
}

#[test]
fn without_models_plain_commands_work_and_the_rest_says_how_to_get_them() {
    let folder = tempfile::tempdir().unwrap();
    let hear = run_bare(folder.path(), &["hear", "clip.wav"]);
    assert!(!hear.ok && hear.errors.contains("niles models fetch"), "{}", hear.errors);

    let server = Server::start_with(["--mic", "absent", "--speaker", "absent"], |command| {
        command.env("NILES_MODELS", folder.path());
    });
    assert!(server.output().contains("niles models fetch"));
    assert_eq!(server.ask("turn on the desk lamp"), "Desk Lamp on.");
    assert!(server.ask("my eyes are struggling a bit here").contains("niles models fetch"));
}

#[test]
fn hear_names_an_unreadable_recording_and_an_unknown_word() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "this is no recording").unwrap();
    let ran = run(niles().arg("hear").arg(file.path()), "");
    assert!(!ran.ok && ran.errors.contains(file.path().to_str().unwrap()), "{}", ran.errors);
    assert!(ran.lines()[0]["error"].is_string());

    let ran = run(niles().args(["hear", "--word", "jeeves"]).arg(file.path()), "");
    assert!(!ran.ok && ran.errors.contains("jeeves"), "{}", ran.errors);
}
