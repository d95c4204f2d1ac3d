# Holds the rejects and reports. It is apart from job.yaml, so that deleting the Job keeps them.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {name}
spec:
  # Pods on different nodes write here, so the storage class must offer this mode.
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 1Gi
