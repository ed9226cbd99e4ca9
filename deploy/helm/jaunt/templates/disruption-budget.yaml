{{- if and .Values.disruptionBudget.enabled (or (gt (int .Values.replicas) 1) .Values.autoscaling.enabled) }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "jaunt.name" . }}
  labels:
    {{- include "jaunt.labels" . | nindent 4 }}
spec:
  maxUnavailable: {{ toJson .Values.disruptionBudget.maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "jaunt.selector" . | nindent 6 }}
      track: stable
{{- end }}
