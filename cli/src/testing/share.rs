//! A shard's share of the operations.

use restest_openapi::OperationSet;
use restest_run::Shard;

/// Deals them out in turn. With more shards than operations the dealing starts again, so that no shard is idle.
pub(super) fn of(shard: Option<Shard>, allowed: &OperationSet) -> OperationSet {
    let Some(Shard { index, count }) = shard else { return allowed.clone() };
    allowed.iter().skip(index as usize % allowed.len().max(1)).step_by(count as usize).collect()
}

#[cfg(test)]
mod tests {
    use restest_openapi::OperationId;

    use super::*;

    fn shares(count: u32) -> Vec<Vec<u32>> {
        let allowed = [0, 2, 3].map(OperationId).into_iter().collect();
        (0..count).map(|index| of(Some(Shard { index, count }), &allowed).iter().map(|id| id.0).collect()).collect()
    }

    #[test]
    fn every_operation_has_a_shard_and_every_shard_an_operation() {
        assert_eq!(shares(1), [[0, 2, 3]]);
        assert_eq!(shares(2), [vec![0, 3], vec![2]]);
        assert_eq!(shares(5), [[0], [2], [3], [0], [2]]);
    }
}
