# SPDX-License-Identifier: BSD-2-Clause
# Push the image from `make image` to your registry, and put its name in both `image` lines.
apiVersion: v1
kind: Namespace
metadata:
  name: oomward
  labels:
    pod-security.kubernetes.io/enforce: privileged
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: oomward
  namespace: oomward
data:
  oomward.conf: |
    [agent]
    # To let the agent kill, change this to no and restart the DaemonSet.
    dry-run = yes
    log = -
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: oomward
  namespace: oomward
  labels:
    app.kubernetes.io/name: oomward
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: oomward
  # A second agent on a node is refused, so the old pod must go first.
  updateStrategy:
    rollingUpdate:
      maxSurge: 0
      maxUnavailable: 10%
  template:
    metadata:
      labels:
        app.kubernetes.io/name: oomward
    spec:
      hostPID: true
      priorityClassName: system-node-critical
      automountServiceAccountToken: false
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - operator: Exists
      containers:
        - name: agent
          image: localhost/oomward:0.1.0
          args: [run, --node, $(NODE_NAME)]
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
          # Privileged containers also get /dev/kmsg and the host's cgroup namespace.
          securityContext:
            privileged: true
            readOnlyRootFilesystem: true
          # No memory limit: the agent must not meet a wall of its own.
          resources:
            requests: {cpu: 10m, memory: 32Mi}
          volumeMounts:
            - {name: configuration, mountPath: /etc/oomward, readOnly: true}
            - {name: cgroups, mountPath: /sys/fs/cgroup}
            - {name: bpf, mountPath: /sys/fs/bpf}
            - {name: recorder, mountPath: /run/oomward}
        - name: serve
          image: localhost/oomward:0.1.0
          args: [serve]
          securityContext:
            runAsNonRoot: true
            runAsUser: 65534
            # The image's group oomward, which may read the recorder.
            runAsGroup: 65532
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
            seccompProfile:
              type: RuntimeDefault
          resources:
            requests: {cpu: 5m, memory: 16Mi}
            limits: {memory: 128Mi}
          volumeMounts:
            - {name: configuration, mountPath: /etc/oomward, readOnly: true}
            - {name: cgroups, mountPath: /sys/fs/cgroup, readOnly: true}
            - {name: recorder, mountPath: /run/oomward, readOnly: true}
      volumes:
        - name: configuration
          configMap: {name: oomward}
        - name: cgroups
          hostPath: {path: /sys/fs/cgroup, type: Directory}
        - name: bpf
          hostPath: {path: /sys/fs/bpf, type: Directory}
        - name: recorder
          hostPath: {path: /run/oomward, type: DirectoryOrCreate}
