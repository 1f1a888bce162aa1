//! The netlist reader: other spellings read alike, and faults say where they are.

use waferc_formats::document::Fault;
use waferc_formats::target::wse3;
use waferc_router::Netlist;

const CLEAN: &str = r#"{"version": 1, "width": 4, "height": 3, "colors": 2, "holes": [[1, 1, 2, 1]],
"nets": [{"name": "7", "source": [0, 0], "sinks": [[3, 2]], "color": 1}]}"#;

fn read(from: &str, to: &str) -> Result<Netlist, Fault> {
    assert!(CLEAN.contains(from), "{from}");
    Netlist::parse(&CLEAN.replacen(from, to, 1), &wse3())
}

#[test]
fn other_spellings_read_alike() {
    let clean = format!("{:?}", read("", "").unwrap());
    for (from, to) in [
        (r#""width": 4"#, r#""width": 4.0"#),
        (r#""width": 4"#, r#""width": " 4""#),
        (r#""colors""#, r#""colours""#),
        (r#""color": 1"#, r#""colour": [1], "rate": null, "route": [], "comment": "x", "id": 4"#),
        (r#""source""#, r#""Source""#),
        ("}]}", "},], /* done */}"),
        (r#""7""#, "7"),
        (r#""7""#, r#"" 7 ""#),
        ("[0, 0]", r#"{"y": 0, "x": 0}"#),
        ("{", "// exported\n{\"source_file\": \"a.csl\", \"tags\": \"a\", \"reserved\": null,"),
    ] {
        assert_eq!(format!("{:?}", read(from, to).unwrap()), clean, "{to}");
    }
}

#[test]
fn faults_have_a_cause_and_a_line() {
    for (from, to, line, cause) in [
        (CLEAN, " \n", None, "is empty"),
        (CLEAN, "[1]", Some(1), "expected an object"),
        (r#""version": 1"#, r#""version": 2"#, None, "has version 2"),
        (r#""width": 4, "#, "", Some(2), "missing field `width`"),
        (r#""width": 4"#, r#""width": 4, "width": 5"#, Some(1), "duplicate field `width`"),
        (r#""width": 4"#, r#""width": "1.000""#, Some(1), "not a whole number"),
        (r#""width": 4"#, r#""width": 4000000000"#, None, "4000000000x3 PEs cannot be routed"),
        (r#""colors": 2"#, r#""colors": 33"#, None, "cannot have 33 colours"),
        ("[1, 1, 2, 1]", "[3, 1, 2, 1]", None, "the hole [3, 1, 2, 1]"),
        ("holes", "dead_rects", None, "unknown key `dead_rects`"),
        (r#""holes""#, r#""dead_links": [[3, 0, "east"]], "holes""#, None, "the dead link at (3, 0)"),
        ("[0, 0]", "[0, -1]", Some(2), "[0,-1] is not a position"),
        ("[0, 0]", "[0, 0, 0]", Some(2), "[0,0,0] is not a position"),
        (r#""7""#, r#""a\nb""#, Some(2), "is not a name"),
        (r#""color": 1"#, r#""color": 256"#, None, "net `7` names colour 256"),
        (r#""color""#, r#""pinned_colour""#, None, "net `7` has the unknown key `pinned_colour`"),
        (r#""color": 1"#, r#""via": [2, 0]"#, None, "net `7` has the unknown key `via`"),
        (r#""color": 1"#, r#""via": {"x": 2, "y": 0}"#, None, "net `7` has the unknown key `via`"),
        (r#""holes""#, r#""keep_out": {"rows": 2}, "holes""#, None, "the netlist has the unknown key `keep_out`"),
        (r#""color""#, r#""colr""#, None, "unknown key `colr`"),
        (r#""color": 1"#, r#""route": [[0, 0, "R", "Q"]]"#, Some(2), "\"Q\" is not ports"),
        ("}]}", "}]", Some(2), "EOF"),
    ] {
        let error = read(from, to).unwrap_err();
        assert!(error.cause.contains(cause) && error.line == line, "{to}: {error:?}");
    }
}
