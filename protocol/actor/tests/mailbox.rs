//! The bounded mailbox, the shell and the credit.
#![cfg(test)]

use std::sync::Arc;
use std::time::Duration;

use restest_actor::{Actor, Mailbox, spawn};
use restest_messages::{Credit, Outcome, ToScheduler};
use restest_run::ToolFailures;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::time::{Instant, sleep};

/// Takes a second over each message, and passes on what `read` makes of it.
struct Slow<M> {
    read: fn(M) -> u64,
    seen: UnboundedSender<u64>,
}

impl<M: Send + 'static> Actor for Slow<M> {
    type Message = M;

    const NAME: &'static str = "reader";

    async fn handle(&mut self, message: M) {
        let number = (self.read)(message);
        sleep(Duration::from_secs(1)).await;
        self.seen.send(number).unwrap();
    }

    async fn drain(&mut self) {}
}

/// What the actor saw of all that `send` sent, and how long the sending took.
async fn play<M: Send + 'static>(
    read: fn(M) -> u64,
    failures: &ToolFailures,
    send: impl AsyncFnOnce(&Mailbox<M>),
) -> (Vec<u64>, u64) {
    let (mailbox, (seen, mut numbers)) = (Mailbox::new(2), unbounded_channel());
    let running = spawn(Slow { read, seen }, &mailbox, failures).await.unwrap();
    let started = Instant::now();
    send(&mailbox).await;
    let seconds = started.elapsed().as_secs();
    mailbox.drain();
    running.ended().await;
    (std::iter::from_fn(|| numbers.try_recv().ok()).collect(), seconds)
}

#[tokio::test(start_paused = true)]
async fn a_full_mailbox_makes_the_sender_wait_and_the_drain_loses_nothing() {
    let send = async |mailbox: &Mailbox<u64>| {
        for number in 1..=5 {
            mailbox.send(number).await;
        }
    };
    assert_eq!(play(|number| number, &ToolFailures::default(), send).await, (vec![1, 2, 3, 4, 5], 3));
}

#[tokio::test(start_paused = true)]
async fn a_large_message_takes_the_whole_mailbox() {
    let send = async |mailbox: &Mailbox<u64>| {
        mailbox.send_holding(1, 1 << 30).await;
        mailbox.send(2).await;
    };
    assert_eq!(play(|number| number, &ToolFailures::default(), send).await, (vec![1, 2], 1));
}

#[tokio::test(start_paused = true)]
async fn a_panic_costs_one_message() {
    let failures = ToolFailures::default();
    let send = async |mailbox: &Mailbox<u64>| [1, 0, 2].into_iter().for_each(|number| mailbox.post(number));
    assert_eq!(play(|number| 6 / number, &failures, send).await.0, [6, 3]);
    assert_eq!(failures.list()[0].what, "the reader lost a message");
}

#[tokio::test(start_paused = true)]
async fn a_credit_comes_home_once_even_when_it_is_dropped() {
    let read = |message| match message {
        ToScheduler::Outcome { turn, outcome: Outcome::Lost } => turn * 10,
        ToScheduler::Outcome { turn, .. } => turn,
        _ => 0,
    };
    let send = async |mailbox: &Mailbox<ToScheduler>| {
        Credit::new(1, mailbox.clone()).hand_back(Outcome::Declined);
        drop(Credit::new(2, mailbox.clone()));
    };
    assert_eq!(play(read, &ToolFailures::default(), send).await.0, [1, 20]);
}

#[tokio::test(start_paused = true)]
async fn what_follows_the_drain_is_dropped_and_takes_no_room() {
    let (kept, late) = (Arc::new(()), Mailbox::new(2));
    let reader = Slow { read: |_: Arc<()>| 1, seen: unbounded_channel().0 };
    let running = spawn(reader, &late, &ToolFailures::default()).await.unwrap();
    late.drain();
    late.send(Arc::clone(&kept)).await;
    late.send(Arc::clone(&kept)).await;
    running.ended().await;
    for _ in 0..3 {
        late.send(Arc::clone(&kept)).await;
    }
    assert_eq!(Arc::strong_count(&kept), 1);
}
