#!/usr/bin/env bash
# Usage: campaign.sh [NAME]. Runs the shards, then the merge, in kubectl's current namespace.
# Exits with the merge's code, or with 4 if the merge never ended.
set -euo pipefail
cd "$(dirname "$0")"
name=${1:-$(date -u +%Y%m%dT%H%M%SZ)}

# `kubectl wait` cannot wait for either of two conditions.
run_job() {
    kubectl create --filename "$1.yaml"
    local conditions=
    until [[ " $conditions " =~ \ (Complete|Failed)\  ]]; do
        sleep 2
        conditions=$(kubectl get job "restest-$1" --output 'jsonpath={.status.conditions[?(@.status=="True")].type}')
    done
}

kubectl delete job restest-shards restest-merge --ignore-not-found --cascade=foreground
kubectl create configmap restest-campaign --from-literal "name=$name" --dry-run=client --output yaml |
    kubectl apply --filename - --filename results.yaml
run_job shards
run_job merge

merge_pods=(--selector batch.kubernetes.io/job-name=restest-merge)
kubectl logs "${merge_pods[@]}" --tail=-1 || true
codes=$(kubectl get pods "${merge_pods[@]}" --sort-by .metadata.creationTimestamp \
    --output 'jsonpath={.items[*].status.containerStatuses[0].state.terminated.exitCode}')
last=${codes##* }
exit "${last:-4}"
