use restest_fixtures::{Server, documents};

use crate::{requests, scratch, total};

/// As docs/kubernetes lays them out: a folder for each attempt, and one merge of the folder above.
#[test]
fn shards_merged_count_what_the_server_counted() {
    let (api, scratch) = (Server::start(documents::pets()), scratch());
    scratch.write("api.yaml", documents::PETS);
    let shards = [0, 1, 2, 3].map(|index| {
        let line =
            format!("run api.yaml --url {} --shard={index}/4 --out=attempts/{index} {}", api.url(), requests(100));
        scratch.spawn(&line.split(' ').collect::<Vec<_>>())
    });
    for shard in shards {
        shard.wait().exits(0);
    }
    scratch.run(&["merge", "attempts", "--out=merged"]).exits(0);
    let merged = scratch.json("merged/report.json");
    assert_eq!((total(&merged), api.count()), (400, 400));
    assert!(merged["operations"].as_array().unwrap().iter().all(|operation| operation["state"] == "tested"));
}
