//! Shifts of numbers of several `U32` words, the most significant first.
//!
//! A lane's shift gives 0 from 32 bits on, and takes a negative amount for a huge one. So each word of a result is the
//! `Or` of every word that could reach it, with no selection.

use crate::code::Val;

pub fn leading_zeros<'a>(words: &[Val<'a>]) -> Val<'a> {
    match words {
        [first, rest @ ..] if !rest.is_empty() => first.clz() + leading_zeros(rest).when(first.eq(0), 0),
        _ => words[0].clz(),
    }
}

/// The first `count` words after a shift. Zeros follow the last word.
pub fn shifted_left<'a>(words: &[Val<'a>], by: Val<'a>, count: usize) -> Vec<Val<'a>> {
    let word = |to: usize| {
        let parts = words.iter().skip(to).zip((0..).step_by(32)).map(|(&word, distance): (_, i64)| match distance {
            0 => word << by,
            _ => (word << (by - distance)) | (word >> (distance - by)),
        });
        parts.fold(by.like(0), |sum, part| sum | part)
    };
    (0..count).map(word).collect()
}

/// The first `count` words after a shift. Zeros follow the last word.
pub fn shifted_right<'a>(words: &[Val<'a>], by: Val<'a>, count: usize) -> Vec<Val<'a>> {
    let word = |to: usize| {
        let parts = words.iter().zip((0..=to as i64).rev()).map(|(&word, apart)| match 32 * apart {
            0 => word >> by,
            distance => (word >> (by - distance)) | (word << (distance - by)),
        });
        parts.fold(by.like(0), |sum, part| sum | part)
    };
    (0..count).map(word).collect()
}
