{{- with .Values.autoscaling }}
{{- if .enabled }}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ include "jaunt.name" $ }}
  labels:
    {{- include "jaunt.labels" $ | nindent 4 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: {{ include "jaunt.name" $ }}}
  minReplicas: {{ int .minReplicas }}
  maxReplicas: {{ int .maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ int .cpuPercent }}}
  behavior:
    scaleDown:
      stabilizationWindowSeconds: {{ int .scaleDownSeconds }}
      policies:
        - {type: Pods, value: 1, periodSeconds: {{ int .scaleDownSeconds }}}
{{- end }}
{{- end }}
