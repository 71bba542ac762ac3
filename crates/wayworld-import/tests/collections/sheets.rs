//! CSV.

use wayworld::collection::{Collection, Entry, Library};
use wayworld_import::collections::{open, parse_csv};

use crate::{assert_refused, entry};

#[test]
fn a_sheet_reads_the_same_however_it_is_saved() {
    let oak =
        Entry::asset("oak, old").with_weight(9).with_category("tall").with_tag("a").with_tag("b");
    let wanted =
        Library::new([Collection::new("Trees").with_entries([oak, Entry::asset("fern")])]).unwrap();
    for text in [
        "asset,weight,category,tags\n\"oak, old\",9,tall,a;b\nfern,1,,\n",
        "\u{feff}Asset;WEIGHT;Category;Tags\r\noak, old;9,0;tall;a, b\r\n;;;\r\nfern;;;",
        "sep=;\nMy trees;;\n\ntags ; notes ; weight ; asset ; category;\nb|a ; fine ; 9.00 ; \"oak, old\" ; tall;\n;;1;fern\n",
        "asset\tweight\tcategory\ttags\noak, old\t9%\ttall\t\"a\nb\"\nasset\tweight\tcategory\ttags\n# small\nfern\t1 %\n",
    ] {
        let read = parse_csv(text, "art/Trees.csv").unwrap();
        assert_eq!(read.recipe.library().content_hash(), wanted.content_hash(), "{text}");
    }
}

#[test]
fn a_frozen_sheet_still_means_the_same() {
    let granite = Entry::asset("granite.glb").with_weight(25).with_category("large");
    let wanted = Library::new([Collection::new("rocks").with_entries([
        granite.with_tag("grey").with_tag("hard"),
        Entry::asset("slate; flat.glb").with_weight(10).with_category("small").with_tag("grey"),
        Entry::asset("pebble.glb").with_weight(5),
    ])]);
    let read = open(concat!(env!("CARGO_MANIFEST_DIR"), "/../../api/frozen/1/rocks.csv")).unwrap();
    assert_eq!(read.recipe.library().content_hash(), wanted.unwrap().content_hash());
}

#[test]
fn an_empty_weight_is_a_warning() {
    let read = parse_csv("asset;weight\noak;1\u{a0}500\nfern;\n", "all.csv").unwrap();
    assert_eq!([0, 1].map(|raw| entry(&read, "all", raw).entry().weight()), [1500, 1]);
    assert_eq!(read.warnings, ["all.csv: line 3: the weight is empty, and counts as 1"]);
}

#[test]
fn what_could_be_misread_is_refused_at_its_line() {
    for (row, words) in [
        ("oak,-2", "from 0"),
        ("oak,2.5", "multiply"),
        ("oak,many", "`many` is not a plain number"),
        ("oak,#N/A", "not a plain number"),
        ("oak,1.000", "decimals or thousands"),
        ("oak,\"1,000\"", "decimals or thousands"),
        ("oak,1,000", "more cells than the header"),
        (",3", "no asset"),
        ("Total,3", "looks like a sum"),
        ("Saved on Monday", "ends before its weight"),
        ("\"oak,1\nelm,2", "ends before its weight"),
    ] {
        assert_refused(
            parse_csv(&format!("asset,weight\r\nfern,1\r\n\r\n{row}\r\n"), "f.csv"),
            &["f.csv: line 4: ", words],
        );
    }
    assert_refused(parse_csv("asset,wieght\noak,1", "f.csv"), &["no header row"]);
    assert_refused(
        parse_csv("asset,weight,Weight\noak,1,2", "f.csv"),
        &["two columns are named `weight`"],
    );
    assert_refused(parse_csv("asset,weight\n,\n", "f.csv"), &["no rows"]);
}

#[test]
fn a_sheet_in_a_toml_file_overrides_its_properties() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    write(
        "all.toml",
        "[collections.all]\nsheet = 'rocks.csv'\nproperties = { mass = 1.0, wet = false }",
    );
    write("rocks.csv", "asset;weight;Mass;wet\nflint;2;0,25;TRUE\nchalk;1;;");
    let read = open(folder.path().join("all.toml")).unwrap();
    let values =
        [0, 1].map(|raw| Vec::from_iter(entry(&read, "all", raw).properties().into_values()));
    assert_eq!(values, [[0.25.into(), true.into()], [1.0.into(), false.into()]]);
    write("rocks.csv", "asset;weight;mass\nflint;2;heavy");
    assert_refused(open(folder.path().join("all.toml")), &["rocks.csv: line 2: mass: `heavy`"]);
}
