use waferc_fabric::binding::{Binding, Run};
use waferc_fabric::defects::{BindingFault, DefectMap};

use super::{to_json, to_table};
use crate::document::Fault;
use crate::target::wse2;

fn parse(text: &str) -> Result<DefectMap, Fault> {
    super::parse(text, &wse2())
}

fn wafer(lists: &str) -> String {
    format!(r#"{{"version": 1, "width": 10, "height": 8, {lists}}}"#)
}

#[test]
fn json_gives_its_own_size_and_all_three_lists() {
    let lists = r#""note": "by hand", "dead_pes": [[3, 4], [3.0, "4"]], "dead_rects": [[6, 1, 2, 3], [7, 3, 3, 1]],
        "dead_links": [[5, 5, "east"], [6, 5, "West"], [9, 2, "south"]]"#;
    let map = parse(&format!("// probed\n{}", wafer(lists))).unwrap();
    assert_eq!((map.size(), map.listed().pes.len(), map.listed().links.len()), ([10, 8], 1, 2));
    assert_eq!(map.live_pes(), 80 - 1 - 8);
    assert!(map.is_dead([3, 4]) && map.is_dead([6, 1]) && map.is_dead([9, 3]) && !map.is_dead([8, 2]));
    assert!(map.is_cut_east([5, 5]) && map.is_cut_south([9, 2]) && !map.is_cut_south([5, 5]));
    assert_eq!(map.limit(&wse2()), [10, 8]);
}

#[test]
fn tables_read_alike_however_they_are_saved() {
    for text in [
        "x,y\n3,4\n10,12\n",
        "3,4\n10,12",
        "Dead PEs\n3 4\n 10   12\n",
        "Wafer 7 probe results\n\nX;Y\n3;4\n\n10;12\n;;\n",
        "sep=;\nx;y;\n3;4;\n10;12;\n",
        "Lot,7,2\nDead PEs, by x, y\n\"y\", \"x\", note\n4,3,\"open, at probe\"\n12,10\n",
        "id\tRow\tCol\n\t(PE)\t(PE)\n1\t4\t3\n2\t12.0\t1.0E+01\n",
        "# x,y\n3,4\n# second pass\n10,12\nx,y\n3,4\n",
        "x,y,physical_x,physical_y\n0,0,3,4\n1,0,10,12\n",
        "| x | y |\n|---|---|\n| 3 | 4 |\n| 10 | 12 |\n",
    ] {
        let map = parse(text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!(map.listed().pes, [[3, 4], [10, 12]].into(), "{text:?}");
        assert_eq!(map.limit(&wse2()), wse2().logical);
    }
    assert!(parse("x,y\n").unwrap().is_flawless());
}

#[test]
fn a_table_gives_the_sizes_of_rectangles() {
    for text in [
        "x,y,width,height\n5,6,30,20\n1,2,1,1\n",
        "H;W;Y;X\n20;30;6;5\n;;2;1\n",
        "x,y,Width (PEs),rect_height,note\n5,6,30,20,scratch\n1,2\n",
        "x,y,size_x,size_y,result\n5,6,30,20,FAIL\n1,2,1,1,FAIL\n9,9,4,4,PASS\n",
    ] {
        let map = parse(text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!((&map.listed().pes, &map.listed().rects), (&[[1, 2]].into(), &[[5, 6, 30, 20]].into()), "{text:?}");
    }
}

#[test]
fn a_row_that_passed_is_no_defect_and_other_columns_are_notes() {
    for text in [
        "x,y,result\n1,1,PASS\n2,1,FAIL\n3,1, Pass\n",
        "Status;X;Y\nok;1;1\nopen;2;1\ngood;3;1\n",
        "x,y,P/F\n1,1,P\n2,1,F\n",
        "x,y,pass/fail\n1,1,passed\n2,1,\n",
        "x,y,dead\n1,1,0\n2,1,1\n3,1,FALSE\n",
        "x,y,is_alive\n1,1,yes\n2,1,no\n",
        "x,y,bin\n1,1,PASS\n2,1,7\n",
        "x,y,test,test_id,result\n1,1,continuity,0,PASS\n2,1,leakage,1,FAIL\n",
        "x,y,dc_result,ac_result\n1,1,PASS,PASS\n2,1,PASS,FAIL\n",
        "x,y,result\n2,1,FAIL\n2,1,PASS\n",
        "x,y,lot,bin,width (um),power,note\n2,1,A7,1,0.35,OK,good\n",
    ] {
        let map = parse(text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!((Vec::from_iter(map.dead_pes()), map.listed().rects.len()), (vec![[2, 1]], 0), "{text:?}");
    }
}

#[test]
fn faults_are_named_with_their_place() {
    for (text, expected) in [
        ("\n".to_owned(), "map: the defect map is empty"),
        ("x,y\n1,2\nn/a,4\n".to_owned(), "map:3: x is `n/a`"),
        ("x,y\n#DIV/0!,4\n1,2\n".to_owned(), "map:2: x is `#DIV/0!`"),
        ("x;y\n1;2\n#N/A;#N/A\n".to_owned(), "map:3: x is `#N/A`"),
        ("x;y\n#N/A;#N/A\n1;2\n".to_owned(), "map:2: x is `#N/A`"),
        ("####,4\n1,2\n".to_owned(), "map:1: this is neither"),
        ("x,y\n1,\n".to_owned(), "map:2: y is ``"),
        ("x;y\n1;1.000\n".to_owned(), "map:2: y is `1.000`"),
        ("x,y\n5,1,020\n".to_owned(), "map:2: the line has 3 cells"),
        ("x,y\n-1,2\n".to_owned(), "map:2: x is `-1`"),
        ("x,y\n792,2\n".to_owned(), "map:2: the dead PE (792, 2) does not lie on the 792x1078 wafer"),
        ("a,b\n1,2\n".to_owned(), "map:1: this is neither"),
        ("?,4\n1,2\n".to_owned(), "map:1: this is neither"),
        (r#"{"version": 99, "tiles": 3}"#.to_owned(), "version 99"),
        (r#"{"version": 1, "width": 4}"#.to_owned(), "missing field `height`"),
        (r#"{"version": 1, "width": 4, "height": 5000}"#.to_owned(), "from 1 to 4096"),
        (wafer("\n\"dead_pes\": [[1, 2, 3]]"), "map:2: the entry [1,2,3] is malformed"),
        (wafer(r#""dead_pes": [[1, 2.5]]"#), "2.5 is not a whole number"),
        (wafer(r#""dead_pes": [[77, 3]]"#), "(77, 3) does not lie"),
        (wafer(r#""dead_pes": [], "dead_pes": []"#), "duplicate field"),
        (wafer(r#""dead_pe": [[1, 2]]"#), "unknown key `dead_pe`"),
        (wafer(r#""defects": {"dead_pes": [[1, 2]]}"#), "unknown key `defects`"),
        (wafer(r#""bad_rows": [3, 4]"#), "unknown key `bad_rows`"),
        ("x,y,width,height\n790,5,3,1\n".to_owned(), "map:2: the dead rectangle of 3x1 PEs at (790, 5) does not"),
        ("x,y,w,h\n5,5,0,2\n".to_owned(), "map:2: `w` is `0`"),
        ("x,y,width\n5,5,2.5\n".to_owned(), "map:2: `width` is `2.5`"),
        ("x,y,x2,y2\n5,5,8,8\n".to_owned(), "map:2: `x2` is `8`, which may lie"),
        ("x_min,y_min,x_max,y_max\n5,5,8,8\n".to_owned(), "map:2: `x_max` is `8`"),
        ("x,y,direction\n5,5,east\n".to_owned(), "cannot list dead links"),
        ("x,y,status\n1,1,1\n2,1,0\n".to_owned(), "map:3: `status` is `0`, which may mean"),
        ("x,y,probe\n1,1,PASS\n".to_owned(), "map:2: `probe` is `PASS`, in a list of dead PEs"),
        ("x,y,dead\n1,1,1\nx,y,alive\n2,1,1\n".to_owned(), "map:3: x is `x`"),
        (wafer(r#""dead_links": [[9, 2, "east"]]"#), "link east of (9, 2)"),
        (wafer(r#""dead_links": [[1, 2, "up"]]"#), "\"up\""),
        (wafer(r#""dead_rects": [[8, 2, 4294967295, 1]]"#), "dead rectangle"),
    ] {
        let Fault { line, cause, remedy, .. } = parse(&text).unwrap_err();
        let message = format!("map{}: {cause}; {remedy}", line.map(|line| format!(":{line}")).unwrap_or_default());
        assert!(message.contains(expected) && !remedy.is_empty(), "{text:?}: {message}");
    }
}

#[test]
fn bindings_are_held_to_the_spare_wires() {
    let map = parse(&wafer(r#""dead_pes": [[1, 1]], "dead_links": [[4, 2, "east"], [8, 0, "south"]]"#)).unwrap();
    let admit = |top: u32, rows: &[[u32; 2]]| {
        let runs = |row: &[u32; 2]| (0..).zip(row).map(|(x, &physical_x)| Run { x, physical_x }).collect();
        map.admit(&Binding { top, rows: rows.iter().map(runs).collect(), ..Binding::unbroken([10, 8], 0) }, 2, &wse2())
    };
    assert_eq!(admit(0, &[[0, 1], [0, 2], [1, 3]]), Ok(()));
    assert_eq!(admit(2, &[[4, 7]]), Ok(()));
    assert_eq!(admit(1, &[[0, 1]]), Err(BindingFault::DeadPe { at: [1, 1], logical: [1, 0] }));
    assert_eq!(admit(2, &[[4, 5]]), Err(BindingFault::DeadLink { from: [4, 2], to: [5, 2] }));
    assert_eq!(admit(0, &[[7, 8], [6, 8]]), Err(BindingFault::DeadLink { from: [8, 0], to: [8, 1] }));
    assert_eq!(admit(0, &[[0, 4]]), Err(BindingFault::NoWire { from: [0, 0], to: [4, 0] }));
    assert_eq!(admit(0, &[[3, 3]]), Err(BindingFault::NoWire { from: [3, 0], to: [3, 0] }));
    assert_eq!(admit(0, &[[0, 1], [0, 3]]), Err(BindingFault::NoWire { from: [1, 0], to: [3, 1] }));
    assert_eq!(admit(8, &[[0, 1]]), Err(BindingFault::OffWafer { at: [0, 8], wafer: [10, 8] }));
    assert_eq!(admit(0, &[[0, u32::MAX]]), Err(BindingFault::Malformed { row: 0 }));
    let target = wse2();
    let whole = DefectMap::flawless(&target).admit(&Binding::unbroken(target.physical, 1), 758, &target);
    assert_eq!(whole, Err(BindingFault::TooLarge { size: [758, 1], limit: [757, 996] }));
}

#[test]
fn what_is_written_is_read_back() {
    let note = "a \"note\", with\n1,2";
    let linked =
        parse(&wafer(r#""dead_pes": [[3, 4]], "dead_links": [[9, 2, "south"]], "dead_rects": [[6, 1, 2, 3]]"#));
    let linked = linked.unwrap();
    assert_eq!((parse(&to_json(&linked, note)).as_ref(), to_table(&linked, note)), (Ok(&linked), None));
    let plain = parse(&wafer(r#""dead_pes": [[3, 4]], "dead_rects": [[6, 1, 2, 1]]"#)).unwrap();
    assert_eq!(parse(&to_table(&plain, note).unwrap()).unwrap().listed().pes, [[3, 4], [6, 1], [7, 1]].into());
}

#[test]
fn paths_are_held_to_the_spare_wires() {
    let map = parse(&wafer(r#""dead_pes": [[1, 1]], "dead_links": [[4, 2, "east"], [8, 0, "south"]]"#)).unwrap();
    assert_eq!(map.admit_path(&[[0, 1], [2, 1], [3, 2], [6, 2], [7, 1], [8, 0]]), Ok(()));
    assert_eq!(map.admit_path(&[[0, 1], [1, 1]]), Err(BindingFault::DeadRelay { at: [1, 1] }));
    assert_eq!(map.admit_path(&[[5, 2], [4, 2]]), Err(BindingFault::DeadLink { from: [5, 2], to: [4, 2] }));
    assert_eq!(map.admit_path(&[[8, 1], [8, 0]]), Err(BindingFault::DeadLink { from: [8, 1], to: [8, 0] }));
    assert_eq!(map.admit_path(&[[3, 0], [3, 2]]), Err(BindingFault::NoWire { from: [3, 0], to: [3, 2] }));
}
