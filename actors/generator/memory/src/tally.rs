//! Plain counters of what was accepted, and draws that follow them.

use rand::RngExt;
use restest_run::Pcg;

/// Past this many trials the older ones count half, since an API's state moves on.
const LONGEST_MEMORY: f32 = 64.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub accepted: f32,
    pub refused: f32,
}

impl Tally {
    pub fn accept(&mut self) {
        self.accepted += 1.0;
        self.age();
    }

    /// `blame` is below 1 where something else may have been the cause.
    pub fn refuse(&mut self, blame: f32) {
        self.refused += blame;
        self.age();
    }

    /// The chance of acceptance: a half when untried, and never 0.
    pub fn odds(self) -> f32 {
        (self.accepted + 0.5) / (self.accepted + self.refused + 1.0)
    }

    fn age(&mut self) {
        if self.accepted + self.refused > LONGEST_MEMORY {
            self.accepted /= 2.0;
            self.refused /= 2.0;
        }
    }
}

/// The position of one of `weights`, drawn in proportion. None when they are all 0.
pub fn draw(weights: impl Iterator<Item = f32> + Clone, rng: &mut Pcg) -> Option<usize> {
    let mut left = weights.clone().sum::<f32>() * rng.random::<f32>();
    let mut last = None;
    for (index, weight) in weights.enumerate().filter(|(_, weight)| *weight > 0.0) {
        last = Some(index);
        left -= weight;
        if left < 0.0 {
            break;
        }
    }
    last
}
