//! The C header, as a line for each function, constant, enum value and field.

/// Values and fields are numbered, so that one put anywhere but last changes the lines after it.
pub(crate) fn listing(header: &str) -> Vec<String> {
    let (mut lines, mut code, mut is_in_macro) = (Vec::new(), String::new(), false);
    for line in header.lines().map(|line| line.split("//").next().unwrap_or_default().trim()) {
        if std::mem::replace(&mut is_in_macro, line.ends_with('\\')) || is_in_macro {
            continue;
        }
        if line.starts_with("#define WW_") || line.starts_with("WW_DEFAULT(") {
            lines.push(line.to_owned());
        } else if !line.starts_with('#') && !line.starts_with("extern") && line != "}" {
            code.extend([line, " "]);
        }
    }
    let is_member = |text: &&str| !text.is_empty() && !text.contains("FORCE_32_BITS");
    let mut rest = code.trim_start();
    while let Some(end) = rest.find([';', '{']) {
        let (head, mut tail) = (&rest[..end], &rest[end + 1..]);
        if rest[end..].starts_with(';') {
            lines.push(head.to_owned());
        } else if let Some((body, after)) = tail.split_once('}') {
            let (name, after) = after.split_once(';').unwrap_or((after, ""));
            let members = body.split([',', ';']).map(str::trim).filter(is_member);
            let name = name.trim();
            if head.contains("struct") && !can_grow(name, body, &code) {
                lines.push(format!("{name} has {} fields", members.clone().count()));
            }
            lines.extend((0..).zip(members).map(|(at, it)| format!("{name} {at}: {it}")));
            tail = after;
        }
        rest = tail.trim_start();
    }
    lines
}

/// Whether a struct holds its size, or a function is given that.
fn can_grow(name: &str, body: &str, code: &str) -> bool {
    let is_sized = |after: &str| {
        let next = after.split([',', ')']).nth(1).unwrap_or_default().trim();
        next == "size_t size" || next == "size_t item_size"
    };
    body.trim().starts_with("uint32_t size;")
        || code.split(&format!("{name} *")).skip(1).any(is_sized)
}

#[test]
fn members_are_numbered_and_comments_dropped() {
    let header = "#ifndef A\n#define WW_B 2\n// A; {remark}\ntypedef enum {\n  C, // c\n  D,\n} E;\n\
        typedef struct {\n  int f[3];\n} G;\nextern \"C\" {\nE h(G i,\n    int j);\n}  // extern\n";
    let expected = [
        "#define WW_B 2",
        "E 0: C",
        "E 1: D",
        "G has 1 fields",
        "G 0: int f[3]",
        "E h(G i, int j)",
    ];
    assert_eq!(listing(header), expected);
}
