apiVersion: v1
kind: Service
metadata:
  name: {{ include "jaunt.name" . }}
  labels:
    {{- include "jaunt.labels" . | nindent 4 }}
  {{- with .Values.service.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  {{- if ne .Values.service.type "ClusterIP" }}
  # Otherwise visitors would arrive with the address of one of the cluster's machines.
  externalTrafficPolicy: Local
  {{- end }}
  selector:
    {{- include "jaunt.selector" . | nindent 4 }}
  ports:
    - {name: http, port: {{ int .Values.service.port }}, targetPort: http}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "jaunt.name" . }}-pods
  labels:
    {{- include "jaunt.labels" . | nindent 4 }}
spec:
  clusterIP: None
  selector:
    {{- include "jaunt.selector" . | nindent 4 }}
  ports:
    - {name: http, port: 8080, targetPort: http}
    {{- if .Values.metrics.enabled }}
    - {name: metrics, port: 9464, targetPort: metrics}
    {{- end }}
