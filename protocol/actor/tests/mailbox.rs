//! The bounded mailbox, the shell, the supervisor and the credit.
#![cfg(test)]

use std::sync::Arc;
use std::time::Duration;

use restest_actor::{Actor, Mailbox, Running, spawn, supervise};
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

/// Passes each number on after a second, and its own place in the chain as it drains.
struct Stage {
    place: u64,
    next: Option<Mailbox<u64>>,
    seen: UnboundedSender<u64>,
}

impl Actor for Stage {
    type Message = u64;

    const NAME: &'static str = "stage";

    async fn handle(&mut self, number: u64) {
        sleep(Duration::from_secs(1)).await;
        match &self.next {
            Some(next) => next.send(number).await,
            None => self.seen.send(number).unwrap(),
        }
    }

    async fn drain(&mut self) {
        self.seen.send(self.place).unwrap();
    }
}

/// What three supervised stages make of the number 10, and the failures.
async fn supervised(upset: impl AsyncFnOnce(&[Mailbox<u64>; 3], &[Running])) -> (Vec<u64>, Vec<String>) {
    let (mailboxes, failures) = ([(); 3].map(|()| Mailbox::new(2)), ToolFailures::default());
    let (mut chain, (seen, mut numbers)) = (Vec::new(), unbounded_channel());
    for (place, mailbox) in (1..).zip(&mailboxes) {
        let stage = Stage { place, next: mailboxes.get(place as usize).cloned(), seen: seen.clone() };
        chain.push(spawn(stage, mailbox, &failures).await.unwrap());
    }
    mailboxes[0].post(10);
    upset(&mailboxes, &chain).await;
    supervise(chain, &failures).await.unwrap();
    let failures = failures.list().into_iter().map(|failure| failure.what).collect();
    (std::iter::from_fn(|| numbers.try_recv().ok()).collect(), failures)
}

#[tokio::test(start_paused = true)]
async fn the_drain_follows_the_last_message_down_the_chain() {
    assert_eq!(supervised(async |mailboxes, _| mailboxes[0].drain()).await, (vec![1, 2, 10, 3], vec![]));
    let ended_early = async |mailboxes: &[Mailbox<u64>; 3], chain: &[Running]| {
        mailboxes[0].drain();
        chain[0].ended().await;
    };
    assert_eq!(supervised(ended_early).await, (vec![1, 2, 10, 3], vec![]));
}

#[tokio::test(start_paused = true)]
async fn an_actor_that_dies_is_a_failure_and_the_others_still_drain() {
    assert_eq!(supervised(async |_, chain| chain[1].kill()).await, (vec![1, 3], vec!["the stage died".to_owned()]));
}
