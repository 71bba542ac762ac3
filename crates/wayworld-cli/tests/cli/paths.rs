//! `paths`.

use serde_json::json;

use crate::Desk;

#[test]
fn lengths_come_in_the_order_of_the_file() {
    let desk = Desk::new();
    desk.write(
        "pairs.txt",
        "0.5 0 0.5 0.5 0 2.5\n1.5 0 0.5 3.5 0 0.5\n0.5 0 0.5 7.5 0 0.5\n2.5 0 0.5 0.5 0 0.5\n",
    );
    let report = desk.json("paths yard.txt pairs.txt", 1);
    let lengths = report["lengths"].as_array().unwrap();
    assert_eq!([&lengths[0], &lengths[2], &lengths[3]], [&json!(2.0), &json!(null), &json!(null)]);
    // Round the end of the wall, which is two cells long.
    assert!((lengths[1].as_f64().unwrap() - (1.0 + 2.0 * 0.5_f64.hypot(1.5))).abs() < 0.1);
    assert!(report["mean_us"].as_f64().unwrap() > 0.0);
    let [text, _] = desk.run("paths yard.txt pairs.txt", 1);
    assert!(text.contains("2 of 4") && text.contains("line 4: no floor to stand on at the start"));

    desk.write("pairs.txt", "2.5 0 0.5 0.5 0 0.5\n".repeat(100));
    let [text, _] = desk.run("paths yard.txt pairs.txt", 1);
    assert!(text.contains("and 95 more"), "{text}");
}

#[test]
fn a_file_from_a_spreadsheet_reads_as_a_clean_one() {
    let desk = Desk::new();
    desk.write("pairs.csv", "\u{feff}Level 2\r\nx1,y1,z1,x2,y2,z2\r\n\r\n0.5,0,0.5,0.5,0,2.5\r\n\"0.5\";0;0.5\t0.5, 0, 1.5 # hall\r\n");
    assert_eq!(desk.json("paths yard.txt pairs.csv", 0)["lengths"], json!([2.0, 1.0]));
}

#[test]
fn a_bad_line_is_named() {
    let desk = Desk::new();
    for (text, words) in [
        ("0 0 0 1 0 1\n0 0 0 1 0\n", "line 2: it has 5 numbers"),
        ("0,5;0;0,5;1;0;1\n", "write decimals with a point"),
        ("O 0 0 1 0 1\n", "line 1: `O` is not a finite number"),
        ("0 0 0 nan 0 1\n", "`nan` is not a finite number"),
        ("\n0 0 0 1e300 0 1\n", "pairs.txt: line 2"),
        ("", "no line of six numbers"),
    ] {
        desk.write("pairs.txt", text);
        desk.assert_refused("paths yard.txt pairs.txt", words);
    }
}
