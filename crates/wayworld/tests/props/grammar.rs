//! Modules and rules.

use wayworld::collection::*;

use crate::odds::assert_odds;
use crate::{assert_near, assert_refused, asset, library, set};

fn module(symbol: &str, length: f64) -> Module {
    Module::new(symbol).with_size(ModuleSize::Length(length))
}

/// A, B and C are 1, 2 and 5 long. F is 2 and flexible, and N is a gap of 1.
pub(crate) fn kit() -> Collection {
    let fixed = [("A", 1.0), ("B", 2.0), ("C", 5.0)]
        .map(|(name, length)| Entry::asset(name).with_module(module(name, length)));
    let others = [
        Entry::asset("F").with_module(module("F", 2.0).with_flexible(true)),
        Entry::empty().with_module(module("N", 1.0)),
    ];
    Collection::new("all").with_entries(fixed).with_entries(others)
}

fn spell(library: &Library, rule: &str, length: f64, seed: u64) -> String {
    let pieces = library.rule("all", rule).unwrap().fill(length, seed).unwrap();
    pieces.iter().map(|piece| asset(library, piece.pick)).collect()
}

#[test]
fn rules_fill_lengths() {
    let library = library([kit()]);
    for (rule, length, wanted) in [
        ("A,B", 9.0, "AB"),
        (" A , B* , A ", 9.0, "ABBBA"),
        ("A,B*,A", 2.0, "AA"),
        ("A*,C,B*", 12.0, "AAACBB"),
        ("[A,B]3,N", 10.0, "ABABAB-"),
        ("[A,B]+,C", 12.0, "ABABC"),
        ("<C,B,A>,C", 8.0, "BC"),
        ("<C,B,A>*", 13.0, "CCBA"),
        ("{C:9,A:1,B:0}", 2.0, "A"),
        ("[B,A*]2", 7.0, "BAABA"),
    ] {
        assert_eq!(spell(&library, rule, length, 0), wanted, "{rule}");
    }
}

#[test]
fn choices_go_by_weight_and_never_overrun() {
    let library = library([kit()]);
    assert_odds(
        spell(&library, "{A:2,B:1,C}5000", 1e5, 3).chars(),
        [('A', 2.0), ('B', 1.0), ('C', 1.0)],
    );
    let rule = library.rule("all", "{A,C},[{B,C},<C,A>]*,F+,{A,B}").unwrap();
    for seed in 0..300 {
        let length = 4.0 + seed as f64 * 0.13;
        let end = rule.fill(length, seed).unwrap().iter().fold(0.0, |end, piece| {
            assert!(piece.start == end && piece.transform.scale[0] > 1.0 - 1e-6);
            end + piece.length
        });
        assert_near([end], [length]);
    }
}

#[test]
fn modules_take_their_size_from_bounds_and_lie_along_a_polyline() {
    use ModuleSize::*;
    let bounds = Bounds { min: [0.0; 3], max: [1.0, 6.0, 2.0] };
    let wall = |size| {
        Entry::asset("wall")
            .with_bounds(bounds)
            .with_module(Module::new(format!("{size:?}")).with_size(size).with_flexible(true))
    };
    let library = library([
        Collection::new("all").with_entries([
            Entry::collection("walls"),
            Entry::collection("walls").with_module(Module::new("Any").with_color([1, 2, 3])),
        ]),
        Collection::new("walls").with_entries([X, Y, Z, Min, Max, Average].map(wall)),
    ]);
    let modules = library.modules("all").unwrap();
    assert_eq!(
        Vec::from_iter(modules.iter().map(|module| module.size)),
        [1.0, 6.0, 2.0, 1.0, 6.0, 3.0, 1.0]
    );
    assert_eq!(
        (modules[6].color, modules[6].pick),
        ([1, 2, 3], library.raw("all", 1, None).unwrap())
    );
    assert_eq!(spell(&library, "Any", 1.0, 0), "wall");
    let line = [[0.0; 3], [9.0, 0.0, 0.0], [9.0, 0.0, 0.0], [9.0, 6.0, -8.0]];
    for (symbol, end) in [("X", [1.0, 0.0, 0.0]), ("Y", [0.0, 6.0, 0.0]), ("Z", [0.0, 0.0, 2.0])] {
        let pieces =
            library.rule("all", &format!("{symbol}+")).unwrap().fill_polyline(&line, 0).unwrap();
        let reached = pieces.iter().fold(line[0], |reached, piece| {
            assert_near(piece.transform.position, reached);
            piece.transform.apply(end)
        });
        assert_near(reached, line[3]);
    }
}

#[test]
fn errors_give_a_position_or_both_lengths() {
    let kit = library([kit()]);
    for (rule, words) in [
        ("", "character 1: expected a symbol"),
        ("A,Q", "character 3: no module has the symbol `Q`"),
        ("[A,B", "character 5: expected `,` or `]`"),
        ("A B", "character 3: expected `,` or the end"),
        ("[A*]*", "must take up room"),
        ("{A:0}", "every weight"),
        ("{A:x}", "character 4: expected a whole number"),
        (&"[".repeat(99), "nest over 32"),
    ] {
        assert_refused(kit.rule("all", rule), words);
    }
    let fill = |rule, length| kit.rule("all", rule).unwrap().fill(length, 0);
    assert_refused(fill("C,B+", 6.5), "needs a length of 7, and has 6.5");
    assert_refused(fill("A*", 1e12), "over 65536");
    assert_refused(fill("[[[A]0]4000000000]4000000000", 1.0), "over 65536");
    assert_refused(fill("A", f64::NAN), "NaN");
    let unsized_ =
        library([set("all", &[]).with_entry(Entry::asset("a").with_module(Module::new("A")))]);
    assert_refused(unsized_.modules("all"), "needs bounds or a length");
}
