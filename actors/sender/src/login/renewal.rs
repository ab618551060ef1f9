//! When to sign in again. A plain state machine: times are handed in.
//!
//! A 401 may mean that the token is dead, or only that one operation refuses this user or this input.
//! Operations that worked are believed at once; any other 401 leads to a login at growing intervals.

use std::collections::HashMap;
use std::time::Duration;

use restest_openapi::OperationId;

use super::forbidden::Forbidden;

const MOST_REFUSALS_ASKED_FOR: u32 = 32;
const FIRST_DOUBT: Duration = Duration::from_secs(2);
const LONGEST_DOUBT: Duration = Duration::from_secs(60);
const FIRST_RETRY: Duration = Duration::from_millis(500);
const LONGEST_RETRY: Duration = Duration::from_secs(8);
const LONGEST_MARGIN: Duration = Duration::from_secs(60);
const SHORTEST_LIFETIME: Duration = Duration::from_millis(100);
const BETWEEN_SIGN_OUTS: Duration = Duration::from_secs(10);

#[derive(Clone, Copy)]
enum Standing {
    Working,
    Refused {
        generation: u64,
        at: Duration,
        believed: bool,
    },
    /// It has refused a token that was alive.
    Fickle,
}

#[derive(Default)]
pub(super) struct Renewal {
    /// Counts the logins. Answers to an earlier token say nothing about this one.
    generation: u64,
    obtained: Duration,
    lifetime: Option<Duration>,
    dead: bool,
    /// The believed refusals of this token: by which operation, and how many.
    refusals: Option<(OperationId, u32)>,
    /// Logins that were made on one operation's word alone.
    lone_deaths: u32,
    standings: HashMap<OperationId, Standing>,
    forbidden: Forbidden,
    /// Logins that were made for a 401 that was not believed.
    doubted_logins: u32,
    /// The age at which the last token was found dead.
    last_death: Option<Duration>,
    learned_lifetime: Option<Duration>,
    failed_logins: u32,
    no_login_before: Duration,
    no_sign_out_before: Duration,
}

impl Renewal {
    /// `asked` is when the login was sent. Gives the new token's generation.
    pub fn signed_in(&mut self, asked: Duration, lifetime: Option<Duration>) -> u64 {
        self.lifetime = lifetime.into_iter().chain(self.learned_lifetime).min().map(|it| it.max(SHORTEST_LIFETIME));
        (self.obtained, self.dead, self.refusals, self.failed_logins) = (asked, false, None, 0);
        // It may have been chance, so it is stretched until a token dies again.
        self.learned_lifetime = self.learned_lifetime.map(|lifetime| lifetime.saturating_add(lifetime / 32));
        self.generation += 1;
        self.generation
    }

    /// Gives the number of failures in a row.
    pub fn failed(&mut self, now: Duration) -> u32 {
        self.no_login_before = now + doubled(FIRST_RETRY, self.failed_logins).min(LONGEST_RETRY);
        self.failed_logins += 1;
        self.failed_logins
    }

    pub fn is_due(&self, now: Duration) -> bool {
        let ageing =
            self.lifetime.is_some_and(|lifetime| self.age(now) >= lifetime - (lifetime / 3).min(LONGEST_MARGIN));
        (self.dead || ageing) && now >= self.no_login_before
    }

    /// Whether the token may still be used while its successor is fetched.
    pub fn is_alive(&self, now: Duration) -> bool {
        !self.dead
            && self.lifetime.is_none_or(|lifetime| self.age(now) < lifetime - (lifetime / 6).min(LONGEST_MARGIN / 2))
    }

    /// Each sign-out costs a login, and the requests that are on the wire with it.
    pub fn may_sign_out(&mut self, now: Duration) -> bool {
        let may = now >= self.no_sign_out_before;
        if may {
            self.no_sign_out_before = now + BETWEEN_SIGN_OUTS;
        }
        may
    }

    /// The token was signed out, or a probe has shown it to be dead.
    pub fn give_up(&mut self, generation: u64) {
        self.dead |= generation == self.generation;
    }

    pub fn note_answer(&mut self, generation: u64, operation: OperationId, status: u16, sent: Duration, now: Duration) {
        if generation != self.generation || self.dead {
            return;
        }
        if status == 401 {
            self.refused(operation, now);
        } else if self.forbidden.note(operation, status) {
            self.died(self.age(now));
        } else {
            self.accepted(operation, sent);
        }
    }

    fn accepted(&mut self, operation: OperationId, sent: Duration) {
        let generation = self.generation;
        let standing = self.standings.entry(operation).or_insert(Standing::Working);
        match *standing {
            Standing::Refused { generation: then, .. } if then != generation => *standing = Standing::Working,
            Standing::Refused { at, .. } if sent >= at => (*standing, self.refusals) = (Standing::Fickle, None),
            _ => {}
        }
    }

    fn refused(&mut self, operation: OperationId, now: Duration) {
        let generation = self.generation;
        let refusal = |believed| Standing::Refused { generation, at: now, believed };
        let standing = self.standings.entry(operation).or_insert(refusal(false));
        match *standing {
            Standing::Working => *standing = refusal(true),
            Standing::Refused { generation: then, .. } if then != generation => *standing = refusal(false),
            _ => {}
        }
        if matches!(standing, Standing::Refused { believed: true, .. }) {
            self.believe(operation, now);
        } else if self.age(now) >= doubled(FIRST_DOUBT, self.doubted_logins).min(LONGEST_DOUBT) {
            self.doubted_logins += 1;
            self.dead = true;
        }
    }

    /// A second operation settles it. One alone must insist longer each time, in which it may prove fickle.
    fn believe(&mut self, operation: OperationId, now: Duration) {
        let (first, count) = self.refusals.get_or_insert((operation, 0));
        *count += 1;
        let is_alone = *first == operation;
        if !is_alone || *count >= 2_u32.saturating_pow(self.lone_deaths + 1).min(MOST_REFUSALS_ASKED_FOR) {
            self.lone_deaths += u32::from(is_alone);
            self.died(self.age(now));
        }
    }

    /// Two tokens that died at much the same age show a lifetime that the server does not state.
    fn died(&mut self, age: Duration) {
        self.dead = true;
        if let Some(before) = self.last_death.replace(age)
            && age.abs_diff(before) < age / 4
            && age > SHORTEST_LIFETIME * 2
        {
            self.learned_lifetime = Some(age.min(before));
        }
    }

    fn age(&self, now: Duration) -> Duration {
        now.saturating_sub(self.obtained)
    }
}

fn doubled(first: Duration, times: u32) -> Duration {
    first.saturating_mul(2_u32.saturating_pow(times))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A request each millisecond for a minute, to five operations in turn. Gives the logins and the 401s.
    fn simulate(stated: Option<Duration>, refuses: impl Fn(u32, Duration) -> bool) -> (u64, u32) {
        let mut renewal = Renewal::default();
        let (mut generation, mut issued, mut refused) = (renewal.signed_in(Duration::ZERO, stated), Duration::ZERO, 0);
        for turn in 0..60_000 {
            let (now, operation) = (Duration::from_millis(turn.into()), OperationId(turn % 5));
            if renewal.is_due(now) {
                (generation, issued) = (renewal.signed_in(now, stated), now);
            }
            let status = if refuses(turn, now - issued) { 401 } else { 200 };
            renewal.note_answer(generation, operation, status, now, now);
            refused += u32::from(status == 401);
        }
        (generation, refused)
    }

    #[test]
    fn a_stated_lifetime_is_never_outlived() {
        assert_eq!(simulate(Some(Duration::from_secs(6)), |_, age| age.as_secs() >= 6), (15, 0));
    }

    #[test]
    fn an_unstated_lifetime_is_learned_from_two_deaths() {
        let (_, refused) = simulate(None, |_, age| age.as_secs() >= 3);
        assert!((4..=8).contains(&refused), "{refused}, where each of twenty deaths would cost two");
    }

    #[test]
    fn an_operation_that_refuses_a_good_token_causes_few_logins() {
        let refusals: [fn(u32, Duration) -> bool; 4] = [
            |turn, _| turn % 5 == 0,
            |turn, _| turn % 5 == 0 && turn % 3 > 0,
            |turn, _| turn % 5 == 0 && turn % 97 < 60,
            |_, _| true,
        ];
        for refuses in refusals {
            let (logins, _) = simulate(None, refuses);
            assert!(logins <= 10, "{logins}");
        }
    }

    #[test]
    fn a_failed_login_is_tried_again_later() {
        let mut renewal = Renewal::default();
        let generation = renewal.signed_in(Duration::ZERO, None);
        renewal.give_up(generation);
        renewal.failed(Duration::ZERO);
        assert!(!renewal.is_due(FIRST_RETRY / 2) && renewal.is_due(FIRST_RETRY));
    }
}
