//! Some APIs answer a dead token with 403, which usually means only that one thing is not the user's.

use std::collections::HashMap;

use restest_openapi::OperationId;

const FIRST_STREAK: u32 = 16;
const MOST_DOUBLINGS: u32 = 6;

#[derive(Default)]
pub(super) struct Forbidden {
    /// The operations that have succeeded, and whether each has answered 403 since.
    guarded: HashMap<OperationId, bool>,
    /// `None` until the present token has had a success.
    streak: Option<u32>,
    verdicts: u32,
}

impl Forbidden {
    /// Whether operations that worked now forbid so much, without a break, that the token is likely dead.
    /// Each such verdict doubles the streak that the next one needs.
    pub fn note(&mut self, operation: OperationId, status: u16) -> bool {
        if (200..300).contains(&status) {
            // An operation that is open to all says nothing about the token.
            if *self.guarded.entry(operation).or_default() || self.streak.is_none() {
                self.streak = Some(0);
            }
        } else if let (403, Some(guarded), Some(streak)) = (status, self.guarded.get_mut(&operation), &mut self.streak)
        {
            *guarded = true;
            *streak += 1;
            if *streak >= FIRST_STREAK << self.verdicts.min(MOST_DOUBLINGS) {
                (self.streak, self.verdicts) = (None, self.verdicts + 1);
                return true;
            }
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The turns at which the token is declared dead. Operation 0 is open to all.
    fn verdicts(forbids: impl Fn(u32) -> bool) -> Vec<u32> {
        let mut forbidden = Forbidden::default();
        let status = |turn| if turn % 3 > 0 && forbids(turn) { 403 } else { 200 };
        (0..3000).filter(|turn| forbidden.note(OperationId(turn % 3), status(*turn))).collect()
    }

    #[test]
    fn an_unbroken_streak_from_operations_that_worked_is_a_dead_token() {
        assert_eq!(verdicts(|turn| (300..330).contains(&turn)), [323]);
    }

    #[test]
    fn things_of_others_and_operations_that_never_worked_are_not() {
        assert!(verdicts(|turn| turn % 10 > 0).is_empty());
        assert!(verdicts(|_| true).is_empty());
    }
}
