# Every shard writes here, from any node, and the files outlive it.
# The user 65532 must be able to write to its root. Where the volume ignores fsGroup, as NFS does, run
# `chown 65532:65532` on it once, or add its group to supplementalGroups in both Jobs.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: restest-results
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 5Gi
