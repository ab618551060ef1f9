# Joins every attempt of restest-shards into one report. Its exit code is the campaign's verdict.
apiVersion: batch/v1
kind: Job
metadata:
  name: restest-merge
spec:
  backoffLimit: 2
  activeDeadlineSeconds: 900
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions:
          - type: DisruptionTarget
      - action: FailJob
        onExitCodes:
          containerName: restest
          operator: In
          values: [1, 2, 3, 4, 5]
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532 # NFS ignores it: see results.yaml
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: restest
          image: registry.example.com/restest:0.1.0
          args:
            - merge
            - /results/$(CAMPAIGN)/attempts
            - --out=/results/$(CAMPAIGN)/merged
          env:
            - name: CAMPAIGN
              valueFrom:
                configMapKeyRef:
                  name: restest-campaign
                  key: name
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
            limits:
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: results
              mountPath: /results
      volumes:
        - name: results
          persistentVolumeClaim:
            claimName: restest-results
