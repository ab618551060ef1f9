# Four shards test one API. Change the image, the two addresses and the budget.
# Do not alert on this Job: it fails whenever one shard finds an error or gives up. Alert on restest-merge.
apiVersion: batch/v1
kind: Job
metadata:
  name: restest-shards
spec:
  completionMode: Indexed
  completions: 4 # the same number as in --shard
  parallelism: 4
  backoffLimitPerIndex: 2
  activeDeadlineSeconds: 7200 # three attempts, and time to be scheduled
  podFailurePolicy:
    rules:
      # Preemption and eviction: try again, without using up an attempt.
      - action: Ignore
        onPodConditions:
          - type: DisruptionTarget
      # These are results, which another attempt would repeat. The other shards go on.
      - action: FailIndex
        onExitCodes:
          containerName: restest
          operator: In
          values: [1, 2, 3, 5]
      # Anything else, such as 4 or 137, is tried again up to backoffLimitPerIndex.
  template:
    spec:
      restartPolicy: Never
      # After SIGTERM restest needs at most 8 s, with the default schedule.interrupt* settings.
      terminationGracePeriodSeconds: 15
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
            - run
            - http://api:8080/openapi.json
            - --url=http://api:8080
            - --disposable
            - --budget=30m
            - --shard=$(JOB_COMPLETION_INDEX)/4
            - --out=/results/$(CAMPAIGN)/attempts/$(POD_NAME)
            - --set=schedule.waitForStart=true
            - --set=schedule.cleanUp=true
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: CAMPAIGN
              valueFrom:
                configMapKeyRef:
                  name: restest-campaign
                  key: name
            - name: RESTEST_AUTH
              valueFrom:
                secretKeyRef:
                  name: restest-keys
                  key: auth
          resources:
            requests:
              cpu: 500m
              memory: 128Mi
            limits:
              memory: 512Mi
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
