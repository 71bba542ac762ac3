//! The contract of a store, on the two that can be written.

use wayworld::ErrorKind;
use wayworld::store::{MemoryStore, Store, WritableStore};

fn holds_the_contract(store: &dyn WritableStore) {
    assert!(store.list().unwrap().is_empty());
    let error = store.read("a.bin", 9).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Missing);
    assert!(error.to_string().starts_with(&store.describe("a.bin")), "{error}");

    store.write("r_-1.0.bin", b"old contents").unwrap();
    store.write("r_-1.0.bin", b"new").unwrap();
    store.write("a.bin", b"").unwrap();
    assert_eq!(store.list().unwrap(), ["a.bin", "r_-1.0.bin"]);
    assert_eq!(store.read("a.bin", 0).unwrap(), b"");
    assert_eq!(store.read("r_-1.0.bin", 3).unwrap(), b"new");
    assert_eq!(store.read("r_-1.0.bin", u64::MAX).unwrap(), b"new");
    assert_eq!(store.read("r_-1.0.bin", 2).unwrap_err().kind(), ErrorKind::Limit);

    for name in ["", ".", "..", "../a", "a/b", "a\\b", "c:a", "a b", "é", "a\0", &"a".repeat(201)]
    {
        let results = [store.read(name, 9).map(drop), store.write(name, b"x"), store.remove(name)];
        assert_eq!(results.map(|result| result.unwrap_err().kind()), [ErrorKind::Invalid; 3]);
    }
    store.remove("a.bin").unwrap();
    store.remove("a.bin").unwrap();
    assert_eq!(store.list().unwrap(), ["r_-1.0.bin"]);

    std::thread::scope(|scope| {
        for writer in 0..3 {
            scope.spawn(move || {
                for _ in 0..10 {
                    store.write("shared", &[writer; 50_000]).unwrap();
                    let seen = store.read("shared", 50_000).unwrap();
                    assert!(seen == [seen[0]; 50_000], "a reader saw half a write");
                }
            });
        }
    });
    assert_eq!(store.list().unwrap(), ["r_-1.0.bin", "shared"]);
}

fn locks_follow_their_file(store: &dyn WritableStore) {
    let is_free = |name| store.try_lock(name).unwrap().is_some();
    let shared = [0; 2].map(|_| store.try_lock_shared("lock").unwrap().unwrap());
    assert!(!is_free("lock"));
    drop(shared);
    let exclusive = store.try_lock("lock").unwrap().unwrap();
    assert!(!is_free("lock") && store.try_lock_shared("lock").unwrap().is_none());
    drop(exclusive);
    assert!(is_free("lock"));

    store.write("file", b"old").unwrap();
    let (bytes, lock) = store.read_locked("file", 3).unwrap();
    store.link("file", "alias").unwrap();
    store.write("file", b"new").unwrap();
    assert_eq!([bytes, store.read("alias", 3).unwrap()], [b"old"; 2]);
    assert!(is_free("file") && !is_free("alias"));
    drop(lock);
    assert!(is_free("alias"));
}

#[test]
fn memory_holds_the_contract_and_clones_share_files() {
    let store = MemoryStore::new();
    holds_the_contract(&store.clone());
    assert_eq!(store.read("r_-1.0.bin", 3).unwrap(), b"new");
    locks_follow_their_file(&store);
}

#[cfg(feature = "folder")]
mod folder {
    use std::fs;

    use wayworld::store::Folder;

    use super::*;

    #[test]
    fn a_new_folder_holds_the_contract() {
        let root = tempfile::tempdir().unwrap();
        holds_the_contract(&Folder::new(root.path().join("my worlds/valley")));
        locks_follow_their_file(&Folder::new(root.path().join("locks")));
    }

    #[test]
    fn leftovers_are_listed_and_a_failed_write_leaves_none() {
        let root = tempfile::tempdir().unwrap();
        let store = Folder::new(root.path());
        let leftover = "0.wayworld-x7Qa2b.partial";
        fs::write(root.path().join(leftover), "half").unwrap();
        fs::write(root.path().join("my notes.txt"), "").unwrap();
        fs::create_dir(root.path().join("taken")).unwrap();

        store.write("a", b"whole").unwrap();
        let error = store.write("taken", b"x").unwrap_err();
        assert!(error.to_string().starts_with(&store.describe("taken")), "{error}");
        assert_eq!(store.read("taken", 9).unwrap_err().kind(), ErrorKind::Io);
        assert_eq!(store.list().unwrap(), [leftover, "a"]);
        store.remove(leftover).unwrap();
        assert_eq!(store.list().unwrap(), ["a"]);
    }
}
