# Every shard writes here, from any node, and the files outlive it.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: restest-results
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 5Gi
