//! The judge's place in the ring.

use std::sync::Arc;

use restest_actor::{Actor, Mailbox, Running, SpawnError, spawn};
use restest_messages::{Exchange, Judged, Lesson, ToGenerator, ToReporter};
use restest_run::Run;

use crate::{Judge, OutageWatch};

pub async fn start(
    run: Arc<Run>,
    own: &Mailbox<Exchange>,
    generator: Mailbox<ToGenerator>,
    reporter: Mailbox<ToReporter>,
    store: Option<Mailbox<Arc<Judged>>>,
) -> Result<Running, SpawnError> {
    let watch = OutageWatch::new(Judge::new(Arc::clone(&run)));
    spawn(JudgeActor { watch, ready: Vec::new(), generator, reporter, store }, own, &run.failures).await
}

struct JudgeActor {
    watch: OutageWatch,
    ready: Vec<Judged>,
    generator: Mailbox<ToGenerator>,
    reporter: Mailbox<ToReporter>,
    store: Option<Mailbox<Arc<Judged>>>,
}

impl JudgeActor {
    /// Waiting here is the run's backpressure: the next lesson, and its credit, wait too.
    async fn pass_on(&mut self) {
        for judged in self.ready.drain(..) {
            let bytes = judged.interaction.bytes_held();
            let judged = Arc::new(judged);
            if let Some(store) = &self.store {
                store.send_holding(Arc::clone(&judged), bytes).await;
            }
            self.reporter.send_holding(ToReporter::Judged(judged), bytes).await;
        }
    }
}

impl Actor for JudgeActor {
    type Message = Exchange;

    const NAME: &'static str = "judge";

    async fn handle(&mut self, Exchange { interaction, credit }: Exchange) {
        let sightings = self.watch.take(Arc::clone(&interaction), &mut self.ready);
        self.generator.post(ToGenerator::Lesson(Lesson { interaction, sightings }, credit));
        self.pass_on().await;
    }

    async fn drain(&mut self) {
        self.watch.finish(&mut self.ready);
        self.pass_on().await;
    }
}
