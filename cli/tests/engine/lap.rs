use restest_fixtures::{Received, Reply, Server, documents};

use crate::{requests, scratch};

#[test]
fn the_lap_lists_creates_reads_changes_and_deletes_with_what_it_learned() {
    let (api, scratch) = (Server::start(documents::pets()), scratch());
    scratch
        .test(documents::PETS, &api.url(), &format!("{} --set schedule.openingLapPatience=60s", requests(5)))
        .exits(0);
    let lines: Vec<_> = api.received().iter().map(Received::line).collect();
    assert_eq!(lines, ["GET /pets", "POST /pets", "GET /pets/2", "PUT /pets/2", "DELETE /pets/2"]);
    let lap = &scratch.report()["phases"][0];
    assert!(lap["requests"] == 5 && lap["operationsAnswering2xx"] == 5 && lap["cutShort"] == false, "{lap}");
}

#[test]
fn a_lap_that_is_refused_ends_the_run_with_5() {
    let (api, scratch) = (Server::start(|_| Reply::status(401)), scratch());
    scratch.test(documents::PETS, &api.url(), "--set schedule.openingLapPatience=60s").exits(5);
    let report = scratch.report();
    assert_eq!(report["verdict"], "unauthorized");
    assert_eq!(report["unauthorized"]["lapRequests"], api.count());
}
