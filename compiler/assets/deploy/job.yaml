apiVersion: batch/v1
kind: Job
metadata:
  name: {name}
spec:
  completionMode: Indexed
  completions: {shards}
  parallelism: {shards}
  backoffLimitPerIndex: 3
  podFailurePolicy:
    rules:
      # An eviction is not the shard's fault.
      - action: Ignore
        onPodConditions:
          - type: DisruptionTarget
      # No retry can mend a bad flag, parameter or data source.
      - action: FailJob
        onExitCodes:
          operator: In
          values: [2]
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      # On SIGTERM a shard finishes the requests in flight.
      terminationGracePeriodSeconds: 90
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: shard
          image: {image}
          # A node may still have an earlier deployment's image under this tag.
          imagePullPolicy: Always
          command: [{command}]
          args:
            - --shard=$(JOBC_SHARD)/{shards}
            - --run-id=$(JOBC_RUN_ID){source_version}
            - --env-file=/secrets/job.env
            - --rejects=/results/$(JOBC_POD).rejects.jsonl
            - --report=/results/$(JOBC_POD).report.json
          env:
            - name: JOBC_SHARD
              valueFrom:
                fieldRef:
                  fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
            # The same for every pod and retry of this Job, and new each time that it is created.
            - name: JOBC_RUN_ID
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['batch.kubernetes.io/controller-uid']
            - name: JOBC_POD
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: JOBC_DATASOURCES
              value: /secrets/datasources.json
          workingDir: /results
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            requests:
              cpu: "1"
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: secrets
              mountPath: /secrets
              readOnly: true
            - name: results
              mountPath: /results
            - name: scratch
              mountPath: /tmp
      volumes:
        - name: secrets
          secret:
            secretName: {name}
            defaultMode: 0440
        - name: results
          persistentVolumeClaim:
            claimName: {name}
        - name: scratch
          emptyDir: {{}}
