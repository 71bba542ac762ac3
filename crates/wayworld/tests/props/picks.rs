//! The ways to pick, and packed picks.

use wayworld::ErrorKind;
use wayworld::collection::*;

use crate::{assert_refused, asset, digest, library, picks, set};

fn by_index(library: &Library, mode: IndexMode, indices: impl IntoIterator<Item = f64>) -> String {
    let settings = PickSettings::default().with_distribution(Distribution::Index(mode));
    let picker = library.picker("all", &settings).unwrap();
    let pick = |index| picker.pick(&Point::new(0).with_index(index)).unwrap();
    indices.into_iter().map(|index| asset(library, pick(index))).collect()
}

fn orchard() -> Library {
    let apple =
        [3, 0, 1].map(|weight| Variant::new(weight).with_material(0, format!("skin{weight}")));
    library([
        Collection::new("all").with_entries([
            Entry::asset("never").with_weight(0).with_category("unused"),
            Entry::collection("fruit").with_weight(5).with_category("tall"),
            Entry::asset("oak").with_weight(3).with_category("tall"),
            Entry::asset("fern").with_category("low"),
            Entry::empty(),
        ]),
        set("fruit", &[("pear", 1)])
            .with_entry(apple.into_iter().fold(Entry::asset("apple"), Entry::with_variant)),
    ])
}

#[test]
fn golden_picks() {
    let (flat, nested) = (library([set("all", &[("a", 1), ("b", 2), ("c", 4)])]), orchard());
    let settings = |how| PickSettings::default().with_seed(7).with_distribution(how);
    let modes = [Distribution::Weighted, Distribution::Uniform, Distribution::Stable];
    let spell = |how| {
        String::from_iter(
            picks(&flat, "all", settings(how), 24).into_iter().map(|pick| asset(&flat, pick)),
        )
    };
    let packer = Packer::new(&nested, 1).unwrap();
    let packed =
        modes.into_iter().flat_map(|how| picks(&nested, "all", settings(how), 500)).flatten();
    let hash = digest(packed.map(|pick| packer.pack(pick).unwrap()));
    assert_eq!(
        format!("{} {hash:x}", modes.map(spell).join(" ")),
        "ccbbbccccccbacccccccaccb cbbbbacccacbaacccaacaccb bcaacacccccacbbccccbbacc b944c80d4ecfaa2f"
    );
}

#[test]
fn batches_single_picks_and_traces_agree() {
    for library in [orchard(), library([set("all", &[("a", 0), ("b", 2), ("c", 4)])])] {
        let picker = library.picker("all", &PickSettings::default()).unwrap();
        for (id, pick) in (0..).zip(picks(&library, "all", PickSettings::default(), 300)) {
            let point = Point::new(id);
            let traced = picker.trace(&point).unwrap().map(|trace| trace.pick());
            assert_eq!([picker.pick(&point).unwrap(), traced], [pick; 2]);
        }
    }
}

#[test]
fn an_index_counts_valid_entries_in_four_orders() {
    let library = library([set("all", &[("a", 5), ("x", 0), ("b", 1), ("c", 5), ("d", 2)])]);
    let spell = |by_weight, reversed| {
        let mode = IndexMode::default().with_by_weight(by_weight).with_reversed(reversed);
        by_index(&library, mode, (0..5).map(f64::from))
    };
    assert_eq!([spell(false, false), spell(false, true)], ["abcd-", "dcba-"]);
    assert_eq!([spell(true, false), spell(true, true)], ["bdac-", "cadb-"]);
    assert_eq!(asset(&library, library.raw("all", 1, None).ok()), "x");
}

#[test]
fn index_safety() {
    use IndexSafety::*;
    let [three, one] =
        [&[("0", 1), ("1", 1), ("2", 1)][..], &[("0", 1)]].map(|all| library([set("all", all)]));
    let spell = |library, safety| {
        by_index(library, IndexMode::default().with_safety(safety), (-3..=7).map(f64::from))
    };
    let all = [Ignore, Clamp, Tile, Wrap];
    assert_eq!(
        all.map(|safety| spell(&three, safety)),
        ["---012-----", "00001222222", "01201201201", "12101210121"]
    );
    assert_eq!(
        all.map(|safety| spell(&one, safety)),
        ["---0-------", "00000000000", "00000000000", "00000000000"]
    );
    let odd = [f64::NAN, f64::INFINITY, 1e300, -1e300];
    assert_eq!(by_index(&three, IndexMode::default().with_safety(Clamp), odd), "--20");
}

#[test]
fn remapping() {
    use Rounding::*;
    let library = library([set("all", &[("0", 1), ("1", 1), ("2", 1)])]);
    let indices = [9.0, 10.0, 11.0, 13.0, 14.0, 16.0, 18.0, 21.0, 22.0, f64::NAN];
    let spell = |rounding| {
        by_index(&library, IndexMode::default().with_remap(10.0, 22.0, rounding), indices)
    };
    assert_eq!(
        [Floor, Round, Ceil, Buckets].map(spell),
        ["-00001112-", "000111122-", "001111222-", "-00011222-"]
    );
    let empty = Distribution::Index(IndexMode::default().with_remap(1.0, 1.0, Floor));
    assert_refused(
        library.picker("all", &PickSettings::default().with_distribution(empty)),
        "is empty",
    );
}

#[test]
fn an_index_goes_on_by_weight_and_picks_variants() {
    let (library, index) = (orchard(), Distribution::Index(IndexMode::default()));
    let settings =
        PickSettings::default().with_distribution(index).with_variant_distribution(index);
    let picker = library.picker("all", &settings).unwrap();
    let pick =
        |id| picker.pick(&Point::new(id).with_index(0.0).with_variant_index(1.0)).unwrap().unwrap();
    let seen = std::collections::BTreeSet::from_iter((0..50).map(pick));
    let expected =
        [library.raw("fruit", 0, None).unwrap(), library.raw("fruit", 1, Some(2)).unwrap()];
    assert_eq!(Vec::from_iter(seen), expected);
    assert_eq!(library.get(expected[1]).unwrap().host().name(), "fruit");
}

#[test]
fn points_name_categories_and_collections() {
    let library = orchard();
    let at = |index| Point::new(0).with_index(index);
    let points = [
        at(1.0).with_category("tall"),
        at(0.0).with_category("low"),
        at(2.0).with_category("unused"),
        at(1.0).with_collection("fruit"),
        at(1.0).with_collection("nuts"),
    ];
    let run = |on_unknown| {
        let settings =
            PickSettings::default().with_distribution(Distribution::Index(IndexMode::default()));
        let mut picks = Vec::new();
        let misses = library
            .picker("all", &settings.with_on_unknown(on_unknown))?
            .pick_all(points, &mut picks)?;
        assert_eq!(misses, 2);
        Ok(Vec::from_iter(picks.into_iter().map(|pick| asset(&library, pick))))
    };
    assert_eq!(run(OnUnknown::Skip).unwrap(), ["oak", "fern", "-", "apple", "-"]);
    assert_eq!(run(OnUnknown::Main).unwrap(), ["oak", "fern", "fern", "apple", "oak"]);
    assert_refused(run(OnUnknown::Error), "no category `unused`");
}

#[test]
fn packed_picks_come_back_without_the_picker() {
    let library = orchard();
    let (packer, picks) =
        (Packer::new(&library, 3).unwrap(), picks(&library, "all", PickSettings::default(), 400));
    let picks = Vec::from_iter(picks.into_iter().flatten());
    let packed = Vec::from_iter(picks.iter().map(|&pick| packer.pack(pick).unwrap()));
    let elsewhere =
        std::thread::scope(|scope| scope.spawn(|| packer.pack(picks[9])).join().unwrap());
    assert_eq!(elsewhere.unwrap(), packed[9]);
    let saved = serde_json::to_string(&(packer.map(), &library)).unwrap();
    let (map, loaded): (CollectionMap, Library) = serde_json::from_str(&saved).unwrap();
    assert_eq!(loaded.content_hash(), library.content_hash());

    let other = Packer::new(&library, 4).unwrap();
    let unpacker = Unpacker::new(&loaded, [&map, &other.map()]).unwrap();
    assert_ne!(other.pack(picks[0]).unwrap(), packed[0]);
    assert_eq!(unpacker.unpack(other.pack(picks[0]).unwrap()).unwrap(), picks[0]);
    let batches = unpacker.partition(packed).unwrap();
    assert_eq!(
        (batches.len(), batches.iter().map(|batch| batch.points.len()).sum()),
        (5, picks.len())
    );
    assert!(
        batches.iter().all(|batch| batch.points.iter().all(|&point| picks[point] == batch.pick))
    );
}

#[test]
fn an_edited_collection_is_reported_and_not_misread() {
    let old = orchard();
    let (packer, new) = (
        Packer::new(&old, 0).unwrap(),
        library([old.collections()[0].clone(), set("fruit", &[("plum", 1)])]),
    );
    let [oak, apple] = [old.raw("all", 2, None), old.raw("fruit", 1, Some(2))]
        .map(|pick| packer.pack(pick.unwrap()).unwrap());
    assert_eq!([oak, apple].map(|bits| bits as u32), [0x2_0000, 0x1_0003]);
    let unpacker = Unpacker::new(&new, [&packer.map()]).unwrap();
    assert_eq!(asset(&new, unpacker.unpack(oak).ok()), "oak");
    assert_refused(unpacker.unpack(apple), "`fruit` has been edited");
    assert_refused(unpacker.unpack(oak + 0x9_0000), "no entry at index 11");
    assert_refused(unpacker.unpack(oak + 1), "no variant 0");
    assert_refused(unpacker.unpack(7), "names no collection");
    assert_eq!(new.get(old.raw("all", 2, None).unwrap()).unwrap_err().kind(), ErrorKind::Stale);
}
