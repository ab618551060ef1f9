//! Internal to restest, with no stable interface: the actor that turns turns into requests.

use std::sync::Arc;
use std::time::Duration;

use restest_actor::{Actor, Mailbox, Running, SpawnError, spawn};
pub use restest_compare::{CHECK as DIFFERENCES, Comparer, Pair};
use restest_messages::{Note, Outcome, Request, ToGenerator, ToReporter, ToSender};
use restest_run::Run;
pub use restest_tactics::{
    Attempt, Courier, Gate, InferredLink, Played, Preview, Refusal, Stop, Trace, Unbuildable, Unsent, Way,
};
use restest_tactics::{Decision, Tactics};
pub use restest_tactics::{Experiment, Proof};

const FIGURES_EVERY: Duration = Duration::from_secs(2);

pub async fn start(
    run: Arc<Run>,
    own: &Mailbox<ToGenerator>,
    sender: Mailbox<ToSender>,
    reporter: Mailbox<ToReporter>,
) -> Result<Running, SpawnError> {
    let generator = Generator { tactics: Tactics::new(Arc::clone(&run)), sender, reporter, figures_due: FIGURES_EVERY };
    spawn(generator, own, &run.failures).await
}

struct Generator {
    tactics: Tactics,
    sender: Mailbox<ToSender>,
    reporter: Mailbox<ToReporter>,
    /// Time since the run's start.
    figures_due: Duration,
}

impl Generator {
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
            ToGenerator::Turn(turn, credit) => match self.tactics.take_turn(&turn) {
                Decision::Send(case, http, company) => {
                    self.sender.send(ToSender::Request(Request { case, http, company, credit })).await
                }
                Decision::Declined => credit.hand_back(Outcome::Declined),
                Decision::Exhausted(operation) => credit.hand_back(Outcome::Exhausted(operation)),
            },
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
            ToGenerator::NotSent(case, credit) => {
                self.tactics.withdraw(case.id);
                credit.hand_back(Outcome::Declined);
            }
        }
    }

    async fn drain(&mut self) {
        self.post_notes(true);
    }
}
