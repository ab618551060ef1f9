//! Weights that change after every answer. A Fenwick tree keeps a change and a draw logarithmic in their number.

use rand::RngExt;
use restest_run::Pcg;

pub(crate) struct Weights {
    weights: Vec<u64>,
    /// Counted from 1: each entry sums as many weights as its lowest set bit.
    sums: Vec<u64>,
    total: u64,
}

impl Weights {
    pub(crate) fn new(count: usize) -> Self {
        Self { weights: vec![0; count], sums: vec![0; count + 1], total: 0 }
    }

    pub(crate) fn set(&mut self, index: usize, weight: u64) {
        let old = std::mem::replace(&mut self.weights[index], weight);
        self.total = self.total - old + weight;
        let mut position = index + 1;
        while let Some(sum) = self.sums.get_mut(position) {
            *sum = *sum - old + weight;
            position += position & position.wrapping_neg();
        }
    }

    pub(crate) fn share(&self, index: usize) -> f64 {
        self.weights[index] as f64 / self.total.max(1) as f64
    }

    /// None when every weight is 0.
    pub(crate) fn draw(&self, rng: &mut Pcg) -> Option<usize> {
        let mut left = (self.total > 0).then(|| rng.random_range(0..self.total))?;
        let mut position = 0;
        for bit in (0..=self.sums.len().ilog2()).rev() {
            if let Some(sum) = self.sums.get(position + (1 << bit)).filter(|sum| **sum <= left) {
                left -= sum;
                position += 1 << bit;
            }
        }
        Some(position)
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn draws_follow_the_latest_weights() {
        let mut weights = Weights::new(5);
        [(0, 9), (2, 1), (4, 3), (0, 0)].into_iter().for_each(|(index, weight)| weights.set(index, weight));
        let (mut counts, mut rng) = ([0; 5], Pcg::seed_from_u64(1));
        (0..4000).for_each(|_| counts[weights.draw(&mut rng).unwrap()] += 1);
        assert_eq!([counts[0], counts[1], counts[3]], [0, 0, 0]);
        assert!((900..1100).contains(&counts[2]), "{counts:?}");
    }
}
