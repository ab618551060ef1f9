//! Internal to restest, with no stable interface: the actor that turns turns into requests.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use restest_actor::{Actor, Alarm, Mailbox, Running, SpawnError, spawn};
pub use restest_compare::{CHECK as DIFFERENCES, Comparer, Pair};
use restest_messages::{Credit, Note, Outcome, Request, ToGenerator, ToReporter, ToSender, Turn};
use restest_run::Run;
pub use restest_tactics::{
    Attempt, Courier, Gate, InferredLink, Played, Preview, Refusal, Stop, Trace, Unbuildable, Unsent, Way,
};
use restest_tactics::{Decision, Tactics};
pub use restest_tactics::{Experiment, Proof, secret_places};

/// What a turn says of rests and stalls goes stale.
const LONGEST_WAIT_OF_A_TURN: Duration = Duration::from_millis(500);
const FIGURES_EVERY: Duration = Duration::from_secs(2);

pub async fn start(
    run: Arc<Run>,
    own: &Mailbox<ToGenerator>,
    sender: Mailbox<ToSender>,
    reporter: Mailbox<ToReporter>,
) -> Result<Running, SpawnError> {
    let generator = Generator {
        tactics: Tactics::new(Arc::clone(&run)),
        run: Arc::clone(&run),
        turns: VecDeque::new(),
        alarm: Alarm::new(&run, own, || ToGenerator::Wake),
        sender,
        reporter,
        figures_due: FIGURES_EVERY,
    };
    spawn(generator, own, &run.failures).await
}

struct Generator {
    run: Arc<Run>,
    tactics: Tactics,
    /// Those that wait for the answer to a recipe or an inquiry.
    turns: VecDeque<(Turn, Credit)>,
    alarm: Alarm<ToGenerator>,
    sender: Mailbox<ToSender>,
    reporter: Mailbox<ToReporter>,
    /// Time since the run's start.
    figures_due: Duration,
}

impl Generator {
    async fn take_turns(&mut self) {
        while let Some((turn, credit)) = self.turns.pop_front() {
            match self.tactics.take_turn(&turn) {
                Decision::Send(case, http, company) => {
                    self.sender.send(ToSender::Request(Request { case, http, company, credit })).await
                }
                Decision::Declined => credit.hand_back(Outcome::Declined),
                Decision::Exhausted(operation) => credit.hand_back(Outcome::Exhausted(operation)),
                Decision::Later => {
                    let now = self.run.started.elapsed();
                    self.alarm.ring_by(now + LONGEST_WAIT_OF_A_TURN, now);
                    return self.turns.push_front((turn, credit));
                }
            }
        }
    }

    fn decline_the_waiting(&mut self) {
        self.turns.drain(..).for_each(|(_, credit)| credit.hand_back(Outcome::Declined));
    }

    fn post_notes(&mut self, with_figures: bool) {
        let figures = with_figures.then(|| Note::Generation(self.tactics.figures()));
        for note in self.tactics.take_notes().into_iter().chain(figures) {
            self.reporter.post(ToReporter::Note(note));
        }
    }
}

impl Actor for Generator {
    type Message = ToGenerator;

    const NAME: &'static str = "generator";

    async fn handle(&mut self, message: ToGenerator) {
        match message {
            ToGenerator::Turn(turn, credit) => self.turns.push_back((turn, credit)),
            ToGenerator::Wake => self.decline_the_waiting(),
            ToGenerator::Lesson(lesson, credit) => {
                let interaction = Arc::clone(&lesson.interaction);
                let novel = self.tactics.learn(lesson);
                let are_figures_due = interaction.sent >= self.figures_due;
                if are_figures_due {
                    self.figures_due = interaction.sent + FIGURES_EVERY;
                }
                self.post_notes(are_figures_due);
                credit.hand_back(Outcome::Exchanged { interaction, novel });
            }
            ToGenerator::Lost(case) => self.tactics.lose(case),
            ToGenerator::Avoid(suspects) => self.tactics.avoid(suspects),
            ToGenerator::NotSent(case, credit) => {
                self.tactics.withdraw(case.id);
                credit.hand_back(Outcome::Declined);
            }
        }
        self.take_turns().await;
    }

    async fn drain(&mut self) {
        self.decline_the_waiting();
        self.reporter.post(ToReporter::Note(self.tactics.learned()));
        self.post_notes(true);
    }
}
