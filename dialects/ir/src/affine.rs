//! Indices that are affine in the positions along a kernel's factors.

/// `offset` plus each factor's position times its coefficient. Terms are in order of factor, and never zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Affine {
    pub terms: Vec<(usize, i64)>,
    pub offset: i64,
}

impl Affine {
    pub fn factor(factor: usize) -> Self {
        Self { terms: vec![(factor, 1)], offset: 0 }
    }

    pub fn constant(offset: i64) -> Self {
        Self { terms: Vec::new(), offset }
    }

    /// Puts a sum of terms into normal form.
    pub fn sum(terms: impl IntoIterator<Item = (usize, i64)>, offset: i64) -> Self {
        let mut merged = std::collections::BTreeMap::new();
        for (factor, coefficient) in terms {
            *merged.entry(factor).or_insert(0) += coefficient;
        }
        Self { terms: merged.into_iter().filter(|&(_, coefficient)| coefficient != 0).collect(), offset }
    }

    /// The read of a tensor whose dimensions are the first `rank` factors.
    pub fn identity(rank: usize) -> Vec<Self> {
        (0..rank).map(Self::factor).collect()
    }

    pub fn as_factor(&self) -> Option<usize> {
        match self.terms[..] {
            [(factor, 1)] if self.offset == 0 => Some(factor),
            _ => None,
        }
    }

    pub fn coefficient(&self, factor: usize) -> i64 {
        self.terms.iter().find(|term| term.0 == factor).map_or(0, |term| term.1)
    }

    /// This index with each factor replaced by an index of other factors.
    #[must_use]
    pub fn substitute(&self, factors: &[Self]) -> Self {
        let scaled = |&(factor, by): &(usize, i64)| factors[factor].terms.iter().map(move |&(f, c)| (f, c * by));
        let offset = self.terms.iter().map(|&(factor, by)| factors[factor].offset * by).sum::<i64>();
        Self::sum(self.terms.iter().flat_map(scaled), self.offset + offset)
    }
}
