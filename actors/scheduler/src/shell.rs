//! The actor around [`Schedule`]: a mailbox, a clock and an alarm.

use std::sync::Arc;
use std::time::Duration;

use restest_actor::{Actor, Alarm, Mailbox, Running, SpawnError, spawn};
use restest_case::CaseId;
use restest_messages::{Credit, Note, Outcome, ToGenerator, ToReporter, ToScheduler};
use restest_run::{Phase, Run};

use crate::schedule::Schedule;

const FIGURES_EVERY: Duration = Duration::from_secs(1);

/// Gives the first turns at once, so every other actor must be running.
pub async fn start(
    run: Arc<Run>,
    own: &Mailbox<ToScheduler>,
    generator: Mailbox<ToGenerator>,
    reporter: Mailbox<ToReporter>,
) -> Result<Running, SpawnError> {
    let scheduler = Scheduler {
        schedule: Schedule::new(Arc::clone(&run)),
        run: Arc::clone(&run),
        own: own.clone(),
        generator,
        reporter,
        alarm: Alarm::new(&run, own, || ToScheduler::Wake),
        figures_due: Duration::ZERO,
    };
    let running = spawn(scheduler, own, &run.failures).await?;
    own.post(ToScheduler::Wake);
    Ok(running)
}

struct Scheduler {
    schedule: Schedule,
    run: Arc<Run>,
    own: Mailbox<ToScheduler>,
    generator: Mailbox<ToGenerator>,
    reporter: Mailbox<ToReporter>,
    alarm: Alarm<ToScheduler>,
    figures_due: Duration,
}

impl Actor for Scheduler {
    type Message = ToScheduler;
    const NAME: &'static str = "scheduler";

    async fn handle(&mut self, message: ToScheduler) {
        let now = self.run.started.elapsed();
        // Set first, so that the deadline still comes if the rest panics.
        self.alarm.ring_by(now + FIGURES_EVERY, now);
        if let ToScheduler::Outcome { turn, outcome: Outcome::Lost } = message {
            self.generator.post(ToGenerator::Lost(CaseId(turn)));
        }
        self.schedule.receive(message, now);
        if let Some(suspects) = Some(self.schedule.take_suspects()).filter(|suspects| !suspects.is_empty()) {
            self.generator.post(ToGenerator::Avoid(suspects));
        }
        while let Some(turn) = self.schedule.next_turn(now) {
            let credit = Credit::new(turn.number, self.own.clone());
            self.generator.send(ToGenerator::Turn(turn, credit)).await;
        }
        if self.schedule.stopped().is_some() {
            self.run.phase.advance(Phase::Draining);
            self.own.drain();
        }
        self.tell_reporter(now);
        self.alarm.ring_by(self.schedule.wake_at(now), now);
    }

    async fn drain(&mut self) {
        self.figures_due = Duration::ZERO;
        self.tell_reporter(self.run.started.elapsed());
        self.run.phase.advance(Phase::Draining);
    }
}

impl Scheduler {
    fn tell_reporter(&mut self, now: Duration) {
        for remark in self.schedule.take_remarks() {
            self.reporter.post(ToReporter::Note(Note::Remark(remark)));
        }
        if now >= self.figures_due {
            self.figures_due = now + FIGURES_EVERY;
            self.reporter.post(ToReporter::Note(Note::Schedule(self.schedule.figures(now))));
        }
    }
}
