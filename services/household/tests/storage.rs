//! What is saved comes back: after a restart, a restore, or the loss of the database.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::thread;

use niles_core::DeviceSettings;
use niles_household::{Contents, Household, Kept, StoreError, StoredTimer};

const HOME: &str = "Quince Cottage";

fn lived_in(folder: &Path) -> Household {
    let household = Household::open(folder).unwrap();
    let list = Kept { name: "Seeds".into(), contents: Contents::List(vec!["leeks".into()]) };
    household.set_kept(&"niles.list".into(), Some(&list)).unwrap();
    let due = Some(jiff::Timestamp::from_second(1_800_000_000).unwrap());
    let timer = StoredTimer { id: 7, name: None, room: None, length: 60, left_ms: 500, due };
    household.set_timers(&[timer]).unwrap();
    let hidden = DeviceSettings { hidden: true, ..DeviceSettings::default() };
    household.set_device_settings(&"lamp".into(), &hidden).unwrap();
    household.set_record("password", &"hash").unwrap();
    household.update_settings(|settings| settings.home.name = HOME.into()).unwrap();
    household
}

fn assert_lived_in(household: &Household) {
    assert_eq!(household.settings().home.name, HOME);
    assert_eq!(household.record::<String>("password").unwrap().as_deref(), Some("hash"));
    assert!(household.device_settings().unwrap()[&"lamp".into()].hidden);
    assert_eq!(household.kept().unwrap()[&"niles.list".into()].name, "Seeds");
    assert_eq!(household.timers().unwrap()[0].left_ms, 500);
}

fn files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).unwrap().map(|file| file.unwrap().path())
}

#[test]
fn everything_survives_a_restart() {
    let folder = tempfile::tempdir().unwrap();
    drop(lived_in(folder.path()));
    let household = Household::open(folder.path()).unwrap();
    assert_lived_in(&household);
    assert_eq!(household.notice(), None);
}

#[test]
fn an_emptied_or_damaged_database_is_restored_from_its_spare_with_a_notice() {
    for remains in [&b""[..], &[0x5a; 8192]] {
        let folder = tempfile::tempdir().unwrap();
        drop(lived_in(folder.path()));
        fs::write(folder.path().join("niles.db"), remains).unwrap();
        let household = Household::open(folder.path()).unwrap();
        assert_lived_in(&household);
        assert!(household.notice().unwrap().contains("spare copy"));
    }
}

#[test]
fn a_save_cut_short_at_any_point_leaves_the_old_state_or_the_new() {
    let folder = tempfile::tempdir().unwrap();
    drop(lived_in(folder.path()));
    let household = Household::open(folder.path()).unwrap();
    household.update_settings(|settings| settings.home.name = "Renamed".into()).unwrap();
    let log = fs::read(folder.path().join("niles.db-wal")).unwrap();
    let mut names = Vec::new();
    for length in (0..log.len()).step_by(509).chain([log.len()]) {
        let cut = tempfile::tempdir().unwrap();
        fs::copy(folder.path().join("niles.db"), cut.path().join("niles.db")).unwrap();
        fs::write(cut.path().join("niles.db-wal"), &log[..length]).unwrap();
        names.push(Household::open(cut.path()).unwrap().settings().home.name.clone());
    }
    names.dedup();
    assert_eq!(names, [HOME, "Renamed"]);
}

#[test]
fn an_export_restores_whole() {
    let (old, new) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let bytes = lived_in(old.path()).export().unwrap();
    let household = Household::open(new.path()).unwrap();
    household.import(&bytes).unwrap();
    assert_lived_in(&household);
    drop(household);
    assert_lived_in(&Household::open(new.path()).unwrap());
}

#[test]
fn a_damaged_export_is_refused_and_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let household = lived_in(folder.path());
    let bytes = Household::in_memory().unwrap().export().unwrap();
    for damaged in [&bytes[..bytes.len() / 2], b"not a database at all", b""] {
        assert!(household.import(damaged).is_err());
        assert_lived_in(&household);
    }
}

#[test]
fn a_reset_leaves_no_trace_in_the_folder_even_in_damaged_copies() {
    let folder = tempfile::tempdir().unwrap();
    drop(lived_in(folder.path()));
    let mut damaged = fs::read(folder.path().join("niles.db")).unwrap();
    damaged[..16].fill(0x5a);
    fs::write(folder.path().join("niles.db"), &damaged).unwrap();
    let household = Household::open(folder.path()).unwrap();
    fs::write(folder.path().join("niles.spare.db"), &damaged).unwrap();
    household.reset().unwrap();
    assert_eq!(household.settings().home.name, "");
    for path in files(folder.path()) {
        let text = String::from_utf8_lossy_owned(fs::read(&path).unwrap());
        assert!(!text.contains(HOME), "{} still names the home", path.display());
    }
}

#[test]
fn data_from_a_newer_version_is_refused_untouched() {
    let folder = tempfile::tempdir().unwrap();
    drop(lived_in(folder.path()));
    let connection = rusqlite::Connection::open(folder.path().join("niles.db")).unwrap();
    connection.pragma_update(None, "user_version", 999).unwrap();
    assert!(matches!(Household::open(folder.path()), Err(StoreError::TooNew(999))));
}

#[test]
fn only_the_owner_can_read_the_files_even_if_they_were_found_open() {
    let folder = tempfile::tempdir().unwrap();
    let assert_private = || {
        for file in files(folder.path()) {
            let mode = file.metadata().unwrap().permissions().mode();
            assert_eq!(mode & 0o777, 0o600, "{}", file.display());
        }
    };
    let _first = lived_in(folder.path());
    assert_private();
    for file in files(folder.path()) {
        fs::set_permissions(file, fs::Permissions::from_mode(0o644)).unwrap();
    }
    let _second = Household::open(folder.path()).unwrap();
    assert_private();
}

#[test]
fn a_damaged_spare_is_made_again() {
    let folder = tempfile::tempdir().unwrap();
    let household = lived_in(folder.path());
    fs::write(folder.path().join("niles.spare.db"), [0x5a; 8192]).unwrap();
    household.update_settings(|_| {}).unwrap();
    drop(household);
    fs::write(folder.path().join("niles.db"), []).unwrap();
    assert_lived_in(&Household::open(folder.path()).unwrap());
}

#[test]
fn an_observer_is_told_of_one_change_at_a_time() {
    let household = Household::in_memory().unwrap();
    let busy = Mutex::new(());
    household.observe(move |_| {
        let _alone = busy.try_lock().unwrap();
        thread::yield_now();
    });
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..20).for_each(|_| household.update_settings(|_| {}).unwrap()));
        }
    });
}
