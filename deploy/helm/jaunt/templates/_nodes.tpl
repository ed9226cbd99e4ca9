{{/* The StatefulSet of one track. It takes root, track, name, tag, settings, and replicas unless an autoscaler sets them. */}}
{{- define "jaunt.nodes" -}}
{{- $v := .root.Values -}}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .name }}
  labels:
    {{- include "jaunt.labels" .root | nindent 4 }}
spec:
  serviceName: {{ include "jaunt.name" .root }}-pods
  {{- if hasKey . "replicas" }}
  replicas: {{ int .replicas }}
  {{- end }}
  # Nodes may start at once. An update still replaces one at a time.
  podManagementPolicy: Parallel
  minReadySeconds: 5
  # Clicks that the warehouse could not take wait in the volume until its pod returns.
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Retain}
  selector:
    matchLabels:
      {{- include "jaunt.selector" .root | nindent 6 }}
      track: {{ .track }}
  template:
    metadata:
      labels:
        {{- include "jaunt.selector" .root | nindent 8 }}
        track: {{ .track }}
      {{- with $v.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ add $v.drainSeconds $v.stopSeconds }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "jaunt.selector" .root | nindent 14 }}
      {{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" }}
      {{- with get $v $field }}
      {{ $field }}: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
      containers:
        - name: jaunt
          image: {{ printf "%s:%s" $v.image.repository .tag | quote }}
          imagePullPolicy: {{ $v.image.pullPolicy }}
          args: [serve]
          env:
            # The volume's own top folder belongs to root, and may hold lost+found.
            - {name: JAUNT_DATA, value: /var/lib/jaunt/data}
            - {name: JAUNT_LISTEN, value: ":8080"}
            - {name: JAUNT_DRAIN_TIME, value: {{ int $v.drainSeconds }}s}
            {{- if $v.metrics.enabled }}
            - {name: JAUNT_METRICS_LISTEN, value: ":9464"}
            {{- end }}
            {{- range $name, $value := .settings }}
            - name: {{ include "jaunt.variable" $name }}
              value: {{ include "jaunt.value" $value | quote }}
            {{- end }}
            {{- range $name, $secret := $v.secrets }}
            - name: {{ include "jaunt.variable" $name }}
              valueFrom:
                secretKeyRef: {name: {{ quote $secret.name }}, key: {{ quote $secret.key }}}
            {{- end }}
          ports:
            - {name: http, containerPort: 8080}
            {{- if $v.metrics.enabled }}
            - {name: metrics, containerPort: 9464}
            {{- end }}
          startupProbe:
            httpGet: {path: /-/healthy, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: {{ div $v.startSeconds 2 }}
          livenessProbe:
            httpGet: {path: /-/healthy, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          # Cached links outlast an outage of the database, which must not take every pod out at once.
          readinessProbe:
            httpGet: {path: "/-/ready?role=redirect", port: http}
            periodSeconds: 3
            timeoutSeconds: 3
            failureThreshold: 3
          {{- with $v.resources }}
          resources: {{- toYaml . | nindent 12 }}
          {{- end }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/jaunt}
            - {name: tmp, mountPath: /tmp}
            {{- with $v.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - {name: tmp, emptyDir: {}}
        {{- with $v.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $v.storage.className }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ quote $v.storage.size }}}
{{- end }}
