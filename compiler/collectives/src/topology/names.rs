//! Lists of names as Slurm writes them: `login,rack[1-2]-node[01-08,12]`.

/// Far more than any cluster has hosts.
const MOST_NAMES: usize = 1 << 20;

pub fn expand(list: &str) -> Result<Vec<String>, String> {
    let (mut names, mut depth) = (Vec::new(), 0);
    let parts = list.split(|c| {
        depth += i32::from(c == '[') - i32::from(c == ']');
        c == ',' && depth == 0
    });
    for part in Vec::from_iter(parts).into_iter().map(str::trim).filter(|part| !part.is_empty()) {
        names.extend(expand_one(part, MOST_NAMES - names.len())?);
    }
    Ok(names)
}

fn expand_one(pattern: &str, room: usize) -> Result<Vec<String>, String> {
    let malformed = || format!("`{pattern:.60}` is no list of names, such as `node[01-08,12]`");
    let too_many = || format!("`{pattern:.60}` makes more than {MOST_NAMES} names, or one of over 255 letters");
    (room > 0).then_some(()).ok_or_else(too_many)?;
    let (mut names, mut rest) = (vec![String::new()], pattern);
    while let Some((prefix, after)) = rest.split_once('[') {
        let ((ranges, after), mut numbers) = (after.split_once(']').ok_or_else(malformed)?, Vec::new());
        for range in ranges.split(',') {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            let (width, [first, last]) = (first.trim().len(), [first, last].map(|end| end.trim().parse::<u32>().ok()));
            let (first, last) = first.zip(last).filter(|(first, last)| first <= last).ok_or_else(malformed)?;
            let count = names.len() * (numbers.len() + (last - first) as usize + 1);
            (count <= room && names[0].len() + prefix.len() + width < 256).then_some(()).ok_or_else(too_many)?;
            numbers.extend((first..=last).map(|number| format!("{prefix}{number:0width$}")));
        }
        names = names.iter().flat_map(|name| numbers.iter().map(move |number| format!("{name}{number}"))).collect();
        rest = after;
    }
    (!rest.contains(']')).then_some(()).ok_or_else(malformed)?;
    (rest.len() < 256).then(|| names.into_iter().map(|name| name + rest).collect()).ok_or_else(too_many)
}

#[cfg(test)]
mod tests {
    use super::expand;

    #[test]
    fn ranges_keep_their_zeros_and_multiply() {
        assert_eq!(
            expand("a,r[1-2]n[09-10,7]x").unwrap(),
            ["a", "r1n09x", "r1n10x", "r1n7x", "r2n09x", "r2n10x", "r2n7x"]
        );
        for list in ["n[3-1]", "n[1", "n1]", "n[a]", "n[1-9999][1-9999]"] {
            assert!(expand(list).is_err(), "{list}");
        }
    }
}
