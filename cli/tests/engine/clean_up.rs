use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use restest_fixtures::documents;
use restest_simulation::Simulation;

use crate::requests;

/// The pets that a run which mostly creates leaves on the server.
fn left_after(arguments: &str) -> i64 {
    let simulation = Simulation::new(1);
    let (mut pets, left) = (documents::pets(), Arc::new(AtomicI64::new(0)));
    let counted = Arc::clone(&left);
    let api = simulation.serve(move |request| {
        let reply = pets(request);
        counted.fetch_add(i64::from(reply.has_status(201)) - i64::from(reply.has_status(204)), Ordering::Relaxed);
        reply
    });
    simulation.test(documents::PETS, &api.url(), arguments).exits(0);
    left.load(Ordering::Relaxed)
}

#[test]
fn what_the_run_created_is_deleted_only_when_asked() {
    assert!(left_after(&requests(400)) > 0);
    assert_eq!(left_after(&format!("{} --set schedule.cleanUp=true", requests(400))), 0);
}
