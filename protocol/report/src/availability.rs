//! Whether an API that had worked is now away, or refuses the run's keys. The scheduler asks during a run, and the
//! reporter at its end. They see exchanges in different orders, so each counts at its own [`moment`].

use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;

use restest_case::{Identity, Intent, Interaction, Purpose};
use restest_openapi::{Operation, OperationId};
use restest_run::Run;

use crate::{Answer, is_a_service_path};

/// APIs refuse for many reasons, so a few refusals are not worth a probe.
const REFUSALS_BEFORE_A_PROBE: usize = 12;
/// By then a request has reached the API, however long its answer takes.
const TIME_TO_ARRIVE: Duration = Duration::from_millis(100);
const MOST_SIGNS: usize = 64;
/// Successes after which a refusal is news, for a request whose values could also explain it.
const SUCCESSES_OF_A_STEADY_OPERATION: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trouble {
    Away,
    LockedOut,
}

const TROUBLES: [Trouble; 2] = [Trouble::Away, Trouble::LockedOut];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Symptom {
    /// No reply, or that of a gateway with nothing behind it.
    Silent,
    /// Something else answers in the API's place.
    Displaced,
    Unauthenticated,
    Forbidden,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Evidence {
    /// The operation has answered so before, while the API worked.
    Familiar,
    /// The operation never has, and the request was meant to succeed.
    New,
    /// A read that had succeeded failed when it was sent again.
    FailedProbe,
    NoConnection,
}

#[derive(Clone, Copy)]
struct Sign {
    operation: OperationId,
    moment: Duration,
    symptom: Symptom,
    evidence: Evidence,
}

/// The signs of one trouble since a witness last succeeded.
#[derive(Default)]
struct Streak {
    signs: VecDeque<Sign>,
    began: Option<Duration>,
    failing: BTreeSet<OperationId>,
    /// Witnesses that have worked meanwhile, and may be public.
    unaffected: BTreeSet<OperationId>,
    /// Exchanges before this moment say nothing about now.
    cleared: Duration,
    /// When the latest success that cleared it was sent.
    served: Duration,
    /// The operations that have worked and are of the highest [`rank`] so far: their success shows that all is well.
    witnesses: Vec<OperationId>,
    rank: u8,
}

#[derive(Clone, Copy, Default)]
struct History {
    successes: u32,
    /// When its latest success was sent.
    served: Duration,
    /// By [`Symptom`]. One that was followed by a success is a habit.
    first_shown: [Option<Duration>; 4],
    /// By [`Trouble`].
    ranks: [u8; 2],
}

pub struct Availability {
    histories: Vec<History>,
    /// By [`Trouble`].
    streaks: [Streak; 2],
    has_answered: bool,
    /// Probes must be rare, as they change the series of requests.
    is_repeatable: bool,
}

impl Availability {
    pub fn new(run: &Run) -> Self {
        let history = |operation| History { ranks: TROUBLES.map(|it| rank(operation, it)), ..History::default() };
        Self {
            histories: run.api.operations.iter().map(history).collect(),
            streaks: Default::default(),
            has_answered: false,
            is_repeatable: run.settings.repeats_exactly(&run.plan),
        }
    }

    /// Gives the trouble that the exchange is a sign of.
    pub fn observe(&mut self, interaction: &Interaction, run: &Run) -> Option<Trouble> {
        let operation = run.api.operation(interaction.case.operation);
        let answer = interaction.reply().map(|reply| Answer::of(operation, reply));
        let has_keys = matches!(interaction.case.identity, Identity::User(_));
        self.has_answered |= answer.is_some();
        if answer == Some(Answer::Served) {
            has_keys.then(|| self.succeeded(interaction));
            return None;
        }
        let symptom = symptom(interaction, answer, run).filter(|symptom| has_keys || *symptom == Symptom::Silent);
        let sign = symptom.and_then(|symptom| self.sign(interaction, operation, symptom));
        let trouble = sign.map(|sign| sign.symptom.trouble());
        if trouble != Some(Trouble::Away) && answer.is_some_and(|answer| answer != Answer::Foreign) {
            self.answered(interaction);
        }
        self.streaks[trouble? as usize].add(sign?, interaction.ended());
        trouble
    }

    fn sign(&mut self, interaction: &Interaction, operation: &Operation, symptom: Symptom) -> Option<Sign> {
        let (case, history) = (&interaction.case, &mut self.histories[operation.id.index()]);
        let may_be_the_inputs = matches!(symptom, Symptom::Displaced | Symptom::Forbidden) && has_inputs(interaction);
        let enough = if may_be_the_inputs { SUCCESSES_OF_A_STEADY_OPERATION } else { 1 };
        let streak = &self.streaks[symptom.trouble() as usize];
        let first_shown = *history.first_shown[symptom as usize].get_or_insert(moment(interaction));
        let is_steady = first_shown > history.served.max(streak.served) && history.successes >= enough;
        let can_be_probed = has_a_fixed_read(operation) && !self.is_repeatable;
        let evidence = if interaction.ending.never_connected() {
            self.has_answered.then_some(Evidence::NoConnection)?
        } else if history.successes == 0 || (may_be_the_inputs && !is_steady && !can_be_probed) {
            return None;
        } else if case.purpose == Purpose::Probe {
            Evidence::FailedProbe
        } else if is_steady && case.is_meant_to_succeed() {
            Evidence::New
        } else {
            Evidence::Familiar
        };
        let sign = Sign { operation: operation.id, moment: moment(interaction), symptom, evidence };
        (sign.moment >= streak.cleared).then_some(sign)
    }

    fn succeeded(&mut self, interaction: &Interaction) {
        let id = interaction.case.operation;
        let history = &mut self.histories[id.index()];
        let History { successes, ranks, served, .. } = *history;
        (history.successes, history.served) = (successes.saturating_add(1), served.max(interaction.sent));
        for (trouble, rank) in TROUBLES.into_iter().zip(ranks) {
            let streak = &mut self.streaks[trouble as usize];
            if rank > streak.rank {
                (streak.rank, streak.witnesses) = (rank, Vec::new());
            }
            if rank < streak.rank {
                continue;
            }
            streak.witnesses.extend((successes == 0).then_some(id));
            let may_be_public = trouble == Trouble::LockedOut && rank < GUARDED && !streak.failing.contains(&id);
            if !may_be_public {
                streak.served = streak.served.max(interaction.sent);
                streak.cleared = streak.cleared.max(moment(interaction));
                self.dismiss(trouble, |sign| sign.moment <= moment(interaction));
            } else if !streak.signs.is_empty() && streak.unaffected.insert(id) {
                streak.began = None;
            }
        }
    }

    /// An API that refuses a sound request is there, though it may have lost its data.
    fn answered(&mut self, interaction: &Interaction) {
        let (case, away) = (&interaction.case, &self.streaks[Trouble::Away as usize]);
        if case.intent == Intent::Acceptable && (away.witnesses.is_empty() || away.failing.contains(&case.operation)) {
            self.dismiss(Trouble::Away, |sign| sign.symptom == Symptom::Silent && sign.moment <= moment(interaction));
        }
    }

    fn dismiss(&mut self, trouble: Trouble, is_outdated: impl Fn(&Sign) -> bool) {
        let streak = &mut self.streaks[trouble as usize];
        if !streak.signs.iter().any(&is_outdated) {
            return;
        }
        // What a probe bore out was no habit of any operation.
        if streak.count(Evidence::FailedProbe) + streak.count(Evidence::NoConnection) > 0 {
            for sign in streak.signs.iter().filter(|sign| sign.evidence == Evidence::New) {
                self.histories[sign.operation.index()].first_shown[sign.symptom as usize] = None;
            }
        }
        streak.signs.retain(|sign| !is_outdated(sign));
        streak.failing = streak.signs.iter().map(|sign| sign.operation).collect();
        streak.unaffected.clear();
        streak.began = streak.began.filter(|_| !streak.signs.is_empty());
    }

    /// The trouble that is worth a probe.
    pub fn suspected(&self, run: &Run) -> Option<Trouble> {
        self.find(run, |streak, _| streak.has(Symptom::Silent) || streak.signs.len() >= REFUSALS_BEFORE_A_PROBE)
    }

    /// The trouble that is beyond doubt, were the run to end now.
    pub fn certain(&self, run: &Run) -> Option<Trouble> {
        self.find(run, |streak, trouble| {
            let (probes, signs) = (streak.count(Evidence::FailedProbe), streak.signs.len());
            // It takes one refused probe to renew a login, and another to show that this did not help.
            if trouble == Trouble::LockedOut && run.roster.signs_in {
                probes >= 2 || signs == MOST_SIGNS
            } else {
                probes >= 1 || signs >= MOST_SIGNS / 2 || streak.count(Evidence::New) >= 2
            }
        })
    }

    fn find(&self, run: &Run, suffices: impl Fn(&Streak, Trouble) -> bool) -> Option<Trouble> {
        TROUBLES.into_iter().find(|trouble| {
            let streak = &self.streaks[*trouble as usize];
            streak.count(Evidence::NoConnection) > 0 || (suffices(streak, *trouble) && streak.is_widespread(run))
        })
    }

    /// When the trouble first showed.
    pub fn began(&self, trouble: Trouble) -> Option<Duration> {
        self.streaks[trouble as usize].began
    }

    /// How many signs of it there are, up to a limit.
    pub fn signs(&self, trouble: Trouble) -> usize {
        self.streaks[trouble as usize].signs.len()
    }

    /// The operations whose answers would tell most about it.
    pub fn witnesses(&self, trouble: Trouble, run: &Run) -> Vec<OperationId> {
        let streak = &self.streaks[trouble as usize];
        let all = streak.witnesses.iter().copied().filter(|id| !streak.unaffected.contains(id));
        let reads: Vec<_> = all.clone().filter(|id| has_a_fixed_read(run.api.operation(*id))).collect();
        if reads.is_empty() { all.collect() } else { reads }
    }
}

impl Streak {
    fn add(&mut self, sign: Sign, ended: Duration) {
        if self.signs.len() == MOST_SIGNS {
            self.signs.pop_front();
        }
        self.signs.push_back(sign);
        self.began.get_or_insert(ended);
        self.failing.insert(sign.operation);
        self.unaffected.remove(&sign.operation);
    }

    fn count(&self, evidence: Evidence) -> usize {
        self.signs.iter().filter(|sign| sign.evidence == evidence).count()
    }

    fn has(&self, symptom: Symptom) -> bool {
        self.signs.iter().any(|sign| sign.symptom == symptom)
    }

    /// One operation that fails is not the API failing, unless no other could show the same.
    fn is_widespread(&self, run: &Run) -> bool {
        let shows_on_any = self.has(Symptom::Silent) || self.has(Symptom::Unauthenticated);
        let mut others = self.witnesses.iter().filter(|id| !self.failing.contains(id));
        let could_show_it = |id: &OperationId| shows_on_any || has_a_fixed_read(run.api.operation(*id));
        self.failing.len() >= self.unaffected.len() && (self.failing.len() >= 2 || !others.any(could_show_it))
    }
}

impl Symptom {
    fn trouble(self) -> Trouble {
        match self {
            Self::Silent | Self::Displaced => Trouble::Away,
            Self::Unauthenticated | Self::Forbidden => Trouble::LockedOut,
        }
    }
}

/// About when the API dealt with it. Requests that leave together do not arrive in order.
fn moment(interaction: &Interaction) -> Duration {
    interaction.sent.saturating_add(interaction.elapsed.min(TIME_TO_ARRIVE))
}

fn symptom(interaction: &Interaction, answer: Option<Answer>, run: &Run) -> Option<Symptom> {
    let is_refused = matches!(interaction.status(), Some(400..500)) && !interaction.is_told_to_wait();
    match answer {
        _ if interaction.looks_away() => Some(Symptom::Silent),
        Some(Answer::Unauthenticated) => Some(Symptom::Unauthenticated),
        Some(Answer::Forbidden) => Some(Symptom::Forbidden),
        Some(Answer::Redirected) if !run.roster.users.is_empty() => Some(Symptom::Forbidden),
        Some(Answer::Redirected | Answer::Foreign | Answer::NotFound) | None => Some(Symptom::Displaced),
        Some(Answer::Other | Answer::Served) => (is_refused && !has_inputs(interaction)).then_some(Symptom::Displaced),
    }
}

/// Whether anything but the API's own state of health could explain a refusal.
fn has_inputs(interaction: &Interaction) -> bool {
    !interaction.request.method.is_safe() || !interaction.case.parameters.is_empty() || interaction.case.body.is_some()
}

/// A read of an address that names no thing, and so outlives the run's deletions.
fn has_a_fixed_read(operation: &Operation) -> bool {
    operation.method.is_safe() && !operation.path.contains('{')
}

const GUARDED: u8 = 2;

/// How well the operation's success rules the trouble out. A gateway may answer a health check by itself, and a
/// public operation goes on working without a key.
fn rank(operation: &Operation, trouble: Trouble) -> u8 {
    match trouble {
        _ if is_a_service_path(&operation.path) => 0,
        Trouble::LockedOut if operation.needs_a_key() => GUARDED,
        _ => 1,
    }
}
