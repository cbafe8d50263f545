//! The spare keeps up with the database, at the cost of what changed.

use std::fs;
use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use niles_core::settings::AssistantChoice;
use niles_core::{Book, Note, Voiceprint};
use niles_household::{Contents, Household, JournalEntry, Kept, Revision, StoredTimer};
use rusqlite::Connection;
use rusqlite::types::Value;

const NOW: Timestamp = Timestamp::UNIX_EPOCH;

/// A household that keeps a journal, and whose spare has been copied whole once.
fn open(folder: &Path) -> Household {
    let household = Household::open(folder).unwrap();
    let assistant = AssistantChoice::Claude(Default::default());
    household.update_settings(|settings| settings.minds.assistant = assistant).unwrap();
    household
}

fn say(household: &Household, speaker: &str, heard: String, at: Timestamp) {
    let (speaker, reply) = (Some(speaker.into()), String::new());
    household.write_journal(&JournalEntry { at, room: None, speaker, heard, reply }).unwrap();
}

/// Every row of the database in `folder`.
fn rows(folder: &Path) -> Vec<Vec<Value>> {
    let database = Connection::open(folder.join("niles.db")).unwrap();
    let query = |sql: &str| -> Vec<Vec<Value>> {
        let mut statement = database.prepare(sql).unwrap();
        let columns = statement.column_count();
        let rows = statement.query_map([], |row| (0..columns).map(|at| row.get(at)).collect());
        rows.unwrap().map(Result::unwrap).collect()
    };
    let tables = query("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY 1");
    let read = |table: &Vec<Value>| {
        let Value::Text(table) = &table[0] else { panic!("{table:?}") };
        query(&format!("SELECT * FROM {table} ORDER BY 1"))
    };
    tables.iter().flat_map(read).collect()
}

/// Checks that all comes back if Niles is killed now, and its database is lost.
#[track_caller]
fn check_recovers(folder: &Path) {
    let remains = tempfile::tempdir().unwrap();
    for name in ["niles.spare.db", "niles.spare.db-wal"] {
        fs::copy(folder.join(name), remains.path().join(name)).unwrap();
    }
    assert!(Household::open(remains.path()).unwrap().notice().is_some());
    assert_eq!(rows(remains.path()), rows(folder));
}

/// The bytes that `work` writes to files.
fn written_by(work: impl FnOnce()) -> u64 {
    let so_far = || {
        let io = fs::read_to_string("/proc/thread-self/io").unwrap();
        io.lines().find_map(|line| line.strip_prefix("wchar: ")).unwrap().parse::<u64>().unwrap()
    };
    let before = so_far();
    work();
    so_far() - before
}

#[test]
fn the_spare_has_all_that_was_there_at_the_last_lasting_save() {
    let folder = tempfile::tempdir().unwrap();
    let household = open(folder.path());
    let backup = household.export().unwrap();
    let list = Kept { name: "Seeds".into(), contents: Contents::List(vec!["leeks".into()]) };
    let timer = StoredTimer { id: 7, name: None, room: None, length: 60, left_ms: 5, due: None };
    let note = Note { name: "Ada".into(), ..Note::new(Book::Person, "likes figs", NOW) };
    let revision = Revision { add: vec![note], ..Revision::default() };
    let steps: [&dyn Fn(); 12] = [
        &|| household.set_kept(&"list".into(), Some(&list)).unwrap(),
        &|| household.set_timers(std::slice::from_ref(&timer)).unwrap(),
        &|| household.set_timers(&[]).unwrap(),
        &|| household.add_person("Ada", Voiceprint::new(vec![3.0, 4.0], 9.0), NOW).unwrap(),
        &|| drop(household.revise_notes(revision.clone(), "page", NOW).unwrap()),
        &|| say(&household, "Ada", "hello".into(), NOW),
        &|| household.rename_person(1, "Bea").unwrap(),
        &|| household.forget_person(1).unwrap(),
        &|| Household::open(folder.path()).unwrap().set_ducked(&"tv".into(), Some(9)).unwrap(),
        &|| fs::remove_file(folder.path().join("niles.spare.db")).unwrap(),
        &|| household.import(&backup).unwrap(),
        &|| household.set_kept(&"list".into(), Some(&list)).unwrap(),
    ];
    for (number, step) in steps.iter().enumerate() {
        step();
        household.set_record("step", &number).unwrap();
        check_recovers(folder.path());
    }
}

#[test]
fn a_save_or_a_pruning_writes_what_changed_however_large_the_database() {
    let folder = tempfile::tempdir().unwrap();
    let household = open(folder.path());
    let later = NOW + SignedDuration::from_hours(31 * 24);
    household.set_record("bulk", &"x".repeat(2_000_000)).unwrap();
    say(&household, "Ada", "hello".into(), NOW);
    household.prune_journal(later).unwrap();
    for round in 0..3 {
        say(&household, "Ada", "hello".into(), NOW);
        assert!(written_by(|| household.set_record("round", &round).unwrap()) < 50_000);
        assert!(written_by(|| household.prune_journal(later).unwrap()) < 100_000);
    }
    check_recovers(folder.path());
}

#[test]
fn what_is_erased_is_in_no_file_even_if_it_has_moved_between_pages() {
    let folder = tempfile::tempdir().unwrap();
    let household = open(folder.path());
    for name in ["Ada", "Ben"] {
        household.add_person(name, Voiceprint::new(vec![3.0, 4.0], 9.0), NOW).unwrap();
    }
    for turn in 0..200 {
        let (speaker, word) = if turn % 2 == 0 { ("Ada", "marzipan") } else { ("Ben", "fudge") };
        say(&household, speaker, word.repeat(1 + turn * 7 % 40), NOW);
        if turn % 20 == 0 {
            household.set_record("turn", &turn).unwrap();
        }
    }
    // Rows that grow push others to new pages, and SQLite 3.40 left their old bytes behind.
    household.rename_person(2, "Benedict Montgomery-Featherstonehaugh").unwrap();
    household.forget_person(1).unwrap();
    let files = fs::read_dir(folder.path()).unwrap().map(|file| file.unwrap().path());
    for file in files {
        let text = String::from_utf8_lossy_owned(fs::read(&file).unwrap());
        assert!(!text.contains("marzipan"), "{}", file.display());
        assert!(text.contains("fudge") || file.extension().unwrap() != "db");
    }
}
