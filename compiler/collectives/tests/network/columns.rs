//! Tables whose columns and rows are in any order.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use waferc_collectives::topology::Options;
use waferc_collectives::{Description, Token, tables};

/// The table with its columns shuffled, and the rows under its header too if `are_rows_named`.
fn shuffles(text: &str, separator: &str, are_rows_named: bool) -> Vec<String> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut rows = Vec::from_iter(text.lines().map(|line| Vec::from_iter(line.split(separator))));
    let mut order = Vec::from_iter(0..rows[0].len());
    let shuffle = |_| {
        order.shuffle(&mut rng);
        are_rows_named.then(|| rows[1..].shuffle(&mut rng));
        String::from_iter(rows.iter().map(|row| Vec::from_iter(order.iter().map(|&at| row[at])).join(separator) + "\n"))
    };
    [text.to_owned()].into_iter().chain((0..40).map(shuffle)).collect()
}

#[test]
fn traffic_follows_the_names_of_its_rows_and_columns() {
    let tables = [
        ("from,gpu0,gpu1,gpu2\ngpu0,0,10,20\ngpu1,30,,50\ngpu2,60,70,0", true),
        (",0,1,2\n0,0,10,20\n1,30,0,50\n2,60,70,0", true),
        ("source,to 0,to 1,to 2\n0,0,10,20\n1,30,0,50\n2,60,70,0", true),
        ("GPU,n1-gpu9,n1-gpu10,n2-gpu0\nn1-gpu9,0,10,20\nn1-gpu10,30,0,50\nn2-gpu0,60,70,0", true),
        ("from,a,b,c\na,0,10,20\nb,30,0,50\nc,60,70,0", false),
        ("gpu0,gpu1,gpu2\n0,10,20\n30,0,50\n60,70,0", false),
        ("0,1,2\n0,10,20\n30,0,50\n60,70,0", false),
        ("src,dst,bytes,step\n0,1,10,7\n0,2,20,7\n1,0,30,7\n1,2,50,7\n2,0,60,7\n2,1,30,7\n2,1,40,8", true),
    ];
    for text in tables.into_iter().flat_map(|(text, are_rows_named)| shuffles(text, ",", are_rows_named)) {
        assert_eq!(tables::traffic(text.as_bytes(), 3), Ok(vec![0, 10, 20, 30, 0, 50, 60, 70, 0]), "{text}");
    }
    let refused = [
        ("gpu1,gpu1\n0,1\n2,0\n", "twice"),
        ("from,gpu0,gpu1\ngpu0,0,1\ngpu0,2,0\n", "twice"),
        ("from,gpu0,gpu2\ngpu0,0,1\ngpu1,2,0\n", "`gpu2`"),
        ("from,gpu0,gpu1\ngpu0,0,5\ngpu1,2,0\nTotal,2,5\n", "3 rows"),
        ("src,dst,bytes\n", "no rows"),
        ("src,dst,bytes\n0,2,5\n", "no rank `2`"),
        ("src,dst,bytes\n0,1,-5\n", "`-5`"),
    ];
    for (text, words) in refused {
        assert!(tables::traffic(text.as_bytes(), 2).unwrap_err().cause.contains(words), "{text}");
    }
}

#[test]
fn routing_finds_its_source_in_any_column() {
    let tokens = [(1, vec![0, 2]), (0, vec![1, 2])].map(|(source, destinations)| Token { source, destinations });
    let tables = [
        "token,source,to0,to1,weight\n7,1,2,0,0.5\n8,0,1,2,0.5",
        "rank,e0,e1\n1,2,0\n0,1,2",
        "gpu,first,second\n1,2,0\n0,1,2",
        ",src,dst,dst.1\n0,1,2,0\n1,0,1,2",
        "token,src,e0,e1\nthe,1,2,0\ncat,0,1,2",
    ];
    for text in tables.into_iter().flat_map(|text| shuffles(text, ",", false)) {
        assert_eq!(tables::routing(text.as_bytes(), 3).as_deref(), Ok(&tokens[..]), "{text}");
    }
    assert_eq!(tables::routing(b"source,destinations,,weight\n1,0,2,7\n0,2,1,7\n", 3).as_deref(), Ok(&tokens[..]));
    assert_eq!(tables::routing(b"token,source,to0,to1\n,0,1,2\n1,1,0,2\n", 3).unwrap().len(), 2);
    assert!(tables::routing(b"destinations,source\n2,0,1\n", 3).unwrap_err().cause.contains("in doubt"));
}

#[test]
fn the_matrix_of_nvidia_smi_follows_its_header() {
    let matrix = "\tGPU0\tGPU1\tGPU2\tmlx5_0\tmlx5_1\tCPU Affinity\tGPU NUMA ID
GPU0\t X \tNV1\tNV2\tPIX\tSYS\t0-31\tN/A
GPU1\tNV1\t X \tSYS\tPIX\tSYS\t0-31\tN/A
GPU2\tNV2\tSYS\t X \tSYS\tPXB\t32-63\tN/A
mlx5_0\tPIX\tPIX\tSYS\t X \tSYS\t\t";
    let mut options = Options::default();
    (options.gpu, options.hosts) = (Some("v100".into()), Some(2));
    let read = |text: &str| {
        let description = Description::read(text.as_bytes(), &options).unwrap_or_else(|it| panic!("{it} in\n{text}"));
        (description.facts(), format!("{:?}", description.topology().unwrap().graph))
    };
    assert_eq!(read(matrix).0.direct_links, Some(vec![[0, 1, 1], [0, 2, 2]]));
    shuffles(matrix, "\t", true).iter().for_each(|text| assert!(read(text) == read(matrix), "{text}"));
}
